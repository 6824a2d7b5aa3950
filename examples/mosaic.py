"""Finds objects in cameras or files, and records them as a mosaic until Ctrl-C.

    pip install torch transformers timm pillow
    python mosaic.py out.mp4 rtsp://door.local/main street.mp4

The first source gives the mosaic its times and its sound.
"""

import math
import sys

import torch
import yuvfuse
from transformers import DetrForObjectDetection

WIDTH, HEIGHT = 640, 360  # of a tile
output, *sources = sys.argv[1:]
device = "cuda" if torch.cuda.is_available() else "cpu"
model = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50").to(device).eval()
names = model.config.id2label

columns = math.ceil(math.sqrt(len(sources)))
rows = math.ceil(len(sources) / columns)
mosaic = torch.zeros(rows * HEIGHT, columns * WIDTH, 3, dtype=torch.uint8, device=device)
tiles = [tile for row in mosaic.split(HEIGHT) for tile in row.split(WIDTH, dim=1)]
to_pixels = torch.tensor([WIDTH, HEIGHT, WIDTH, HEIGHT], device=device)

cameras = yuvfuse.cameras(
    {str(place): source for place, source in enumerate(sources)},
    device=device,
    fps=5,
    keep="newest",  # a detector that falls behind skips a camera's frames, but never a file's
    size="1280x720",
    fit="letterbox",
    dtype="f32",
    layout="chw",
    mean=(0.485, 0.456, 0.406),
    std=(0.229, 0.224, 0.225),
)
with cameras, yuvfuse.write(output, like=cameras["0"]) as writer, torch.inference_mode():
    for batch in cameras:
        found = model(batch.torch())
        scores, classes = found.logits.softmax(-1)[..., :-1].max(-1)
        centres, sizes = (found.pred_boxes * to_pixels).split(2, dim=-1)
        boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1)
        for i, name in enumerate(batch.names):
            tile, is_sure = tiles[int(name)], scores[i] > 0.85
            yuvfuse.convert(batch.frames[i], out=tile, fit="letterbox")
            yuvfuse.draw(tile, boxes[i][is_sure], classes=classes[i][is_sure], names=names)
        if "0" in batch.names:
            writer.write(mosaic, times=batch[batch.names.index("0")])
