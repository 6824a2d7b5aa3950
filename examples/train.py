"""Trains a 3D ResNet-18 to tell videos apart. Each folder has a folder in it for each class.

python train.py TRAINING_FOLDER VALIDATION_FOLDER [EPOCHS]
"""

import functools
import sys

import torch
import yuvfuse
from torchvision.models.video import r3d_18

device = "cuda" if torch.cuda.is_available() else "cpu"
tensor = yuvfuse.Settings(preset="imagenet", size="112x112", layout="cthw")  # channels, then frames
loader = functools.partial(yuvfuse.Loader, frames=8, stride=2, batch=16, device=device, **tensor)
augment = yuvfuse.Augment(area=(0.3, 1), brightness=0.3, contrast=0.3, saturation=0.3)
training = loader(sys.argv[1], augment=augment, drop_last=True)
validation = loader(sys.argv[2], shuffle=False)

model = r3d_18(num_classes=len(training.classes)).to(device)
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-4)


def predict(batch: yuvfuse.Batch) -> torch.Tensor:
    with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
        return model(batch.torch())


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
