"""Answers questions about the pictures and videos that are posted to it, as the front of a
vLLM-style server does: each request's thread makes its own inputs, and then waits for the model.

    pip install torch torchvision transformers pillow
    python serve.py Qwen/Qwen3-VL-2B-Instruct 8000
    curl --data-binary @street.mp4 'http://127.0.0.1:8000/video?What+happens+here'
    curl --data-binary @door.jpg 'http://127.0.0.1:8000/image?Who+is+there'
"""

import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote_plus

import torch
import yuvfuse
from transformers import AutoModelForImageTextToText, AutoProcessor

name, port = sys.argv[1:]
device = "cuda" if torch.cuda.is_available() else "cpu"
model = AutoModelForImageTextToText.from_pretrained(name).to(device).eval()
processor = yuvfuse.Processor.stand_in(AutoProcessor.from_pretrained(name), device=device)
turn = threading.Lock()


def answer(kind: str, data: bytes, question: str) -> str:
    chat = [{"role": "user", "content": [{"type": kind}, {"type": "text", "text": question}]}]
    prompt = processor.apply_chat_template(chat, add_generation_prompt=True)
    media = {"images": [data]} if kind == "image" else {"videos": [data], "do_sample_frames": True}
    inputs = processor(text=[prompt], **media, return_tensors="pt").to(device, model.dtype)
    with turn:
        tokens = model.generate(**inputs, max_new_tokens=64)[0, inputs["input_ids"].shape[1] :]
    return processor.decode(tokens, skip_special_tokens=True)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        kind, _, question = self.path[1:].partition("?")
        data = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            status, text = 200, answer(kind, data, unquote_plus(question))
        except (OSError, ValueError) as error:
            status, text = 400, str(error)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(f"{text}\n".encode())


ThreadingHTTPServer(("127.0.0.1", int(port)), Handler).serve_forever()
