"""The published files that speech needs, each known by its size and checksum."""

from newsdesk.runtime.downloads import ModelFile

SEGMENTATION = ModelFile(
    "speech detector",
    "onnx-community/pyannote-segmentation-3.0",
    "onnx/model.onnx",
    5_986_908,
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
)
VOICES = ModelFile(
    "voice model",
    "csukuangfj/speaker-embedding-models",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    28_281_164,
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
)
_WHISPER_TOKENIZER = 2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"
_TURBO_TOKENIZER = 2_710_337, "297b13372ac43916285644fb9687add3cc62ee2a1adb60da3dc25cc94c1871fd"
_WHISPER_CONFIGS = {
    "tiny": (3747, "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512"),
    "base": (3807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"),
    "small": (3868, "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"),
    "turbo": (3772, "cce11bfe3aaa6ae9e072ea2637caaec8795e68d9b67e655a5af16ee509681a4c"),
}
_WHISPER_WEIGHTS = {
    "tiny": (151_061_672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"),
    "base": (290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
    "small": (966_995_080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
    "turbo": (1_617_824_864, "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1"),
}


def whisper_files(size: str) -> tuple[ModelFile, ModelFile, ModelFile]:
    """Its generation settings, tokenizer and weights."""
    name, tokenizer = ("large-v3-turbo", _TURBO_TOKENIZER) if size == "turbo" else (size, _WHISPER_TOKENIZER)
    source = "speech recogniser", f"openai/whisper-{name}"
    return (
        ModelFile(*source, "generation_config.json", *_WHISPER_CONFIGS[size]),
        ModelFile(*source, "tokenizer.json", *tokenizer),
        ModelFile(*source, "model.safetensors", *_WHISPER_WEIGHTS[size]),
    )
