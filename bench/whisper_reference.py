"""Prints what Hugging Face's own Whisper, in full precision and with its whole context, hears in each file.

Usage: whisper_reference.py REPOSITORY FILE...
It needs sox, and the packages torch and transformers.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from transformers import WhisperForConditionalGeneration, WhisperProcessor

RATE = 16_000


def main() -> None:
    repository, *files = sys.argv[1:]
    processor = WhisperProcessor.from_pretrained(repository)
    model = WhisperForConditionalGeneration.from_pretrained(repository)
    for file in files:
        raw = subprocess.check_output(
            ["sox", file, "-t", "f32", "-r", str(RATE), "-c", "1", "-"]
        )
        features = processor(
            np.frombuffer(raw, np.float32), sampling_rate=RATE, return_tensors="pt"
        )
        [text] = processor.batch_decode(
            model.generate(features.input_features), skip_special_tokens=True
        )
        print(f"{Path(file).stem}\t{text.strip()}", flush=True)


if __name__ == "__main__":
    main()
