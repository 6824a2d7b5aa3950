yf_add_pytest(record numpy test_cameras.py test_network.py test_recordings.py test_segments.py)
