"""The fonts for what is drawn without the window, best first."""

# The later fonts supply the Chinese characters that the earlier ones lack.
FONTS = (
    "Inter", "Segoe UI", "Helvetica Neue", "Noto Sans", "Liberation Sans", "DejaVu Sans",
    "Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
)  # fmt: skip
