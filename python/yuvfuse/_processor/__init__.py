"""Hugging Face's image and video processors, in one pass and without transformers.

A call goes: `sources` opens the inputs; the family that `classes` names for the config describes
the outputs, as `pictures` within `tensors`; and `program` turns those into jobs, and runs them."""
