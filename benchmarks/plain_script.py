"""The baseline that an engineer would write in an hour, on the same models.

    python benchmarks/plain_script.py RECORDING OUT

PySceneDetect finds shots and faster-whisper hears the speech. Each shot's middle frame goes to
RapidOCR and to one prompt. Every library runs as it comes, but SmolVLM's tiling is off.
"""

import json
import sys
from pathlib import Path

from pipeline.models.catalogue import fetch
from pipeline.models.roles import Models
from pipeline.models.whisper import converted


def main() -> None:
    # Only now, since `pipeline` turns off their telemetry.
    import cv2
    from faster_whisper import WhisperModel
    from rapidocr import RapidOCR
    from scenedetect import ContentDetector, detect
    from transformers import AutoModelForImageTextToText, AutoProcessor

    recording, out = sys.argv[1], Path(sys.argv[2])
    models = Models()
    settings = models.settings
    print("Shots...", flush=True)
    shots = detect(recording, ContentDetector(threshold=3), start_in_scene=True)

    print("Speech...", flush=True)
    folder = converted(settings.recogniser, settings.cache)
    whisper = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=settings.threads)
    speech = [(part.start, part.text) for part in whisper.transcribe(recording)[0]]
    (out / "speech.json").write_text(json.dumps(speech))

    print("Frames...", flush=True)
    folder, dtype = fetch(settings.captioner, settings.cache), models.device.dtype
    processor = AutoProcessor.from_pretrained(folder, do_image_splitting=False)
    vlm = AutoModelForImageTextToText.from_pretrained(folder, dtype=dtype)
    content = [{"type": "image"}, {"type": "text", "text": "Describe this image in detail."}]
    chat = [{"role": "user", "content": content}]
    prompt = processor.apply_chat_template(chat, add_generation_prompt=True)
    reader, video, found = RapidOCR(), cv2.VideoCapture(recording), []
    for start, end in shots:
        middle = (start.seconds + end.seconds) / 2
        video.set(cv2.CAP_PROP_POS_MSEC, 1000 * middle)
        frame = video.read()[1]
        picture = cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
        inputs = processor(text=prompt, images=[picture], return_tensors="pt").to(dtype)
        tokens = vlm.generate(**inputs, max_new_tokens=90)[0, inputs["input_ids"].shape[1] :]
        said = processor.decode(tokens, skip_special_tokens=True)
        found.append({"time": middle, "text": reader(frame).txts, "description": said})
    (out / "shots.json").write_text(json.dumps(found, indent=1))


if __name__ == "__main__":
    main()
