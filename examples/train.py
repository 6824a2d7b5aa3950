"""Trains a 3D ResNet-18 to tell videos apart. Each folder has a folder in it for each class.

python train.py TRAINING_FOLDER VALIDATION_FOLDER [EPOCHS]
"""

import sys

import torch
import yuvfuse
from torchvision.models.video import r3d_18

device = "cuda" if torch.cuda.is_available() else "cpu"
clips = {"frames": 8, "stride": 2, "batch": 16, "device": device}
tensor = {"preset": "imagenet", "width": 112, "height": 112}
augment = yuvfuse.Augment(area=(0.3, 1), brightness=0.3, contrast=0.3, saturation=0.3)
training = yuvfuse.Loader(sys.argv[1], augment=augment, drop_last=True, **clips, **tensor)
validation = yuvfuse.Loader(sys.argv[2], shuffle=False, **clips, **tensor)

model = r3d_18(num_classes=len(training.classes)).to(device)
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-4)


def predict(batch: yuvfuse.Batch) -> torch.Tensor:
    with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
        return model(torch.from_dlpack(batch).transpose(1, 2))  # channels before frames


for epoch in range(int(sys.argv[3]) if len(sys.argv) > 3 else 10):
    model.train()
    for batch, labels in training:
        loss = torch.nn.functional.cross_entropy(predict(batch), torch.tensor(labels).to(device))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    model.eval()
    with torch.no_grad():
        right = sum((predict(b).argmax(1).cpu().numpy() == y).sum() for b, y in validation)
    print(f"epoch {epoch}: loss {loss.item():.3f}, {right} of {len(validation.files)} right")
