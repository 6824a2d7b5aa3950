"""Every class of transformers that is understood, by its name less "ImageProcessor" or
"VideoProcessor": its family, and the defaults of its keys."""

from typing import Any

from . import patches, sampling, sizes, tiles, whole
from .config import ANY, BICUBIC, BILINEAR, LANCZOS, Family, Only, UnsupportedError
from .sizes import resize
from .tensors import PIXELS, PLANES, TUBES
from .whole import center_crop

Keys = dict[str, Any]


def square(side: int) -> Keys:
    return {"height": side, "width": side}


def page(width: int, height: int) -> Keys:
    return {"height": height, "width": width}


def short(side: int) -> Keys:
    return {"shortest_edge": side}


def long(side: int) -> Keys:
    return {"longest_edge": side}


def between(least: int, most: int) -> Keys:
    return short(least) | long(most)


def statistics(mean: Any, std: Any) -> Keys:
    return {"image_mean": mean, "image_std": std}


def cropped(side: int, does: bool = True) -> Keys:
    return {"do_center_crop": does, "crop_size": square(side)}


def inert(keys: str) -> Keys:
    return dict.fromkeys(keys.split(), ANY)


def by_names(table: dict[str, Family]) -> dict[str, Family]:
    return {name: family for names, family in table.items() for name in names.split()}


# ---- Older spellings of keys. keys["defaults"] has the values that are in force so far. ----


def detr_keys(keys: Keys) -> None:
    if "pad_and_return_pixel_mask" in keys:
        keys.setdefault("do_pad", keys.pop("pad_and_return_pixel_mask"))
    most = keys.pop("max_size", None)
    if isinstance(keys.get("size"), int):
        keys["size"] = between(keys["size"], most or keys["defaults"]["size"].get("longest_edge"))


def pixel_keys(keys: Keys) -> None:
    if keys.get("size") == [672, 672]:  # which MiniMax's config has, and its class drops
        del keys["size"]
    for key, name in ("min_pixels", "shortest_edge"), ("max_pixels", "longest_edge"):
        if key in keys:
            size = {**keys.get("size", keys["defaults"]["size"]), name: keys.pop(key)}
            keys["size"] = {each: side for each, side in size.items() if each != key}


def emu3_keys(keys: Keys) -> None:
    given = {key: keys.pop(key) for key in ("min_pixels", "max_pixels") if key in keys}
    keys["size"] = keys["defaults"]["size"] | given


def idefics_keys(keys: Keys) -> None:
    if (side := keys.pop("image_size", None)) and keys.setdefault("size", side) not in (
        side,
        square(side),
    ):
        raise UnsupportedError(f"image_size is {side}, but size is {keys['size']}")


def smolvlm_keys(keys: Keys) -> None:
    if sampled := keys.pop("video_sampling", None):
        keys |= {"num_frames": sampled["max_frames"], "fps": sampled["fps"]}
        keys.setdefault("size", sampled["video_size"])


def renamed(**names: str) -> Any:
    return lambda keys: keys.update(
        {new: keys.pop(old) for old, new in names.items() if old in keys}
    )


# ---- Families ----

# ruff: noqa: E501
# fmt: off
CLIP = statistics((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711))
HALVES = statistics((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))
IMAGENET = statistics((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
IMAGENET_BGR = statistics((0.406, 0.456, 0.485), (0.225, 0.224, 0.229))
UNIT = statistics((0, 0, 0), (1, 1, 1))
NO_STATISTICS = {"do_normalize": Only(False)} | inert("image_mean image_std")
NO_CROP = {"do_center_crop": ..., "crop_size": ...}
NO_PAD = {"do_pad": ..., "pad_size": ...}
LABELS = inert("do_reduce_labels reduce_labels ignore_index num_labels")
OBLONG = {"default_to_square": False}  # a size that is one number is the shortest edge
YES = Only(True)

BASE = Family((), whole.stacked, {
    "do_resize": YES, "resample": BICUBIC, "default_to_square": True, "data_format": Only("channels_first"),
    "do_rescale": True, "rescale_factor": 1 / 255, "do_normalize": True, **HALVES})
RESIZED = BASE.but(steps=(resize(sizes.standard),), do_resize=True, size=None)
CROPPED = RESIZED.but(steps=(*RESIZED.steps, center_crop), do_center_crop=False, crop_size=None)
PLAIN = CROPPED.but(collect=whole.batched, do_pad=False, pad_size=None)


def sized(family: Family, rule: sizes.Rule, **keys: Any) -> Family:
    """With another rule for its first step."""
    return family.but(steps=(resize(rule), *family.steps[1:]), **keys)


NUMPY_STEPS = (resize(sizes.short_or_fixed), whole.center_crop_by_numpy)
CLIP_224 = PLAIN.but(**CLIP, **OBLONG, size=short(224), **cropped(224))
MOBILENET = PLAIN.but(resample=BILINEAR, **OBLONG, size=short(256), **cropped(224))
DETR = RESIZED.but(
    collect=whole.masked, upgrade=detr_keys, resample=BILINEAR, **IMAGENET, **OBLONG, size=between(800, 1333),
    do_pad=True, pad_size=None, **inert("format do_convert_annotations"))
DPT = CROPPED.but(
    steps=(resize(sizes.dpt), center_crop, whole.pad_to_multiples), size=square(384), **LABELS,
    keep_aspect_ratio=False, ensure_multiple_of=1, do_pad=False, size_divisor=None)
VILT = sized(RESIZED, sizes.vilt, collect=whole.masked, **OBLONG, size=short(384), size_divisor=32, do_pad=True,
             upgrade=renamed(pad_and_return_pixel_mask="do_pad"))
JANUS = RESIZED.but(steps=(resize(sizes.janus), whole.pad_to_square), **CLIP, size=square(384), min_size=14, do_pad=True, background_color=ANY)
SAM2 = PLAIN.but(collect=whole.sam2, resample=BILINEAR, **IMAGENET, size=square(1024), **inert("mask_size mask_pad_size"))
KEYPOINTS = RESIZED.but(values=whole.to_gray, resample=BILINEAR, **NO_STATISTICS, **OBLONG, size=page(640, 480), do_rescale=YES, do_grayscale=True)
LAYOUT = CROPPED.but(resample=BILINEAR, size=square(224), apply_ocr=Only(False, True), **inert("ocr_lang tesseract_config"))
TEXT_LINES = BASE.but(collect=whole.text_lines, resample=BILINEAR, size=page(320, 48), do_pad=True, pad_size=page(320, 48), max_image_width=3200, character_list=ANY)
FRAMES = CROPPED.but(collect=whole.clips, resample=BILINEAR, **OBLONG, size=short(224), **cropped(224))

BLOCKS = sized(RESIZED, sizes.qwen2, collect=patches.in_blocks, layout=TUBES, **CLIP, **OBLONG, patch_size=14, merge_size=2, temporal_patch_size=2)
QWEN2 = BLOCKS.but(upgrade=pixel_keys, size=between(56 * 56, 28 * 28 * 1280))
GLM = sized(BLOCKS, sizes.qwen3, size=between(112 * 112, 28 * 28 * 15000))
GLM5 = BLOCKS.but(steps=(sizes.glm5,), size=ANY, patch_expand_factor=1, min_image_tokens=16, max_image_tokens=8000)
COSMOS = GLM.but(layout=PIXELS, **HALVES, size=between(256 * 256, 4096 * 4096), patch_size=16, temporal_patch_size=Only(1))
HUNYUAN = QWEN2.but(collect=patches.in_rows, resample=Only(BICUBIC), size=between(512 * 512, 2048 * 2048), patch_size=16, temporal_patch_size=1, spatial_patch_size=ANY)
OVIS = sized(BLOCKS, sizes.paddle, resample=BILINEAR, **HALVES, size=between(448 * 448, 1344 * 1792), patch_size=16, temporal_patch_size=1)
KIMI = BASE.but(steps=(resize(sizes.kimi), patches.pad_to_blocks), collect=patches.kimi, size={"max_height": 512, "max_width": 512}, max_patches=16384, patch_size=14, merge_size=2)
MUSE = sized(BLOCKS, sizes.muse, collect=patches.in_rows, layout=PLANES, resample=LANCZOS, **HALVES, size=ANY)
GEMMA4 = sized(RESIZED, sizes.gemma4, collect=patches.gemma4, **UNIT, do_normalize=False, size=ANY, patch_size=16, max_soft_tokens=280, pooling_kernel_size=3)

TILES = BASE.but(collect=tiles.internvl, **CLIP, size=square(384), crop_to_patches=False, min_patches=1, max_patches=12)
PAGES = TILES.but(**HALVES, size=square(1024), crop_to_patches=True, min_patches=2, background_color=(127, 127, 127))
ANYRES = BASE.but(collect=tiles.anyres, **CLIP, **OBLONG, do_center_crop=False, crop_size=None, do_pad=YES, aspect_ratio_setting=ANY)
IDEFICS3 = BASE.but(
    collect=tiles.idefics3, resample=LANCZOS, do_resize=True, size=long(4 * 364), max_image_size=long(364),
    do_image_splitting=True, do_pad=True, return_row_col_info=False, video_sampling=ANY)
MINICPM = BASE.but(collect=tiles.minicpm, max_slice_nums=9, scale_resolution=448, patch_size=14, slice_mode=True, downsample_mode="16x", use_image_id=ANY)
MOLMO = BASE.but(antialias=False, resample=BILINEAR, size=square(378), patch_size=14)

IMAGES = by_names({
    # Whole pictures
    "ViT": PLAIN.but(resample=BILINEAR, size=square(224)),
    "Siglip": PLAIN.but(**OBLONG, size=square(224)),
    "Pvt": PLAIN.but(**IMAGENET, size=square(224)),
    "Blip": PLAIN.but(**CLIP, size=square(384)),
    "PPChart2Table": PLAIN.but(**CLIP, size=square(1024)),
    "Idefics": PLAIN.but(upgrade=idefics_keys, **CLIP, size=square(224), image_num_channels=Only(3)),
    "OwlViT": PLAIN.but(upgrade=renamed(rescale="do_rescale"), **CLIP, size=square(768), **cropped(768, False)),
    "Tipsv2 Tipsv2Dpt": PLAIN.but(resample=BILINEAR, size=square(448), do_normalize=False),
    "DeiT": PLAIN.but(size=square(256), **cropped(224)),
    "Beit": CROPPED.but(size=square(224), **cropped(224, False), **LABELS),
    "Segformer": RESIZED.but(resample=BILINEAR, **IMAGENET, size=square(512), **LABELS),
    "SegGpt": RESIZED.but(**IMAGENET, size=square(448), num_labels=ANY),
    "DINOv3ViT": CROPPED.but(resample=BILINEAR, **IMAGENET, size=square(224)),
    "DepthPro": RESIZED.but(antialias=False, resample=BILINEAR, size=square(1536)),
    "PPDocLayoutV2 PPDocLayoutV3 PPDocLayoutV4": PLAIN.but(antialias=False, **UNIT, size=square(800)),
    "EfficientNet": CROPPED.but(values=whole.efficientnet, size=square(346), **cropped(289, False), rescale_offset=False, include_top=True),
    "Flava": CROPPED.but(
        **CLIP, size=square(224), **cropped(224), return_image_mask=Only(False), return_codebook_pixels=Only(False),
        **inert("input_size_patches total_mask_patches mask_group_min_patches mask_group_max_patches mask_group_min_aspect_ratio "
                "mask_group_max_aspect_ratio codebook_do_resize codebook_size codebook_resample codebook_do_center_crop "
                "codebook_crop_size codebook_do_rescale codebook_rescale_factor codebook_do_map_pixels codebook_do_normalize "
                "codebook_image_mean codebook_image_std")),
    "Bit ChineseCLIP": CLIP_224,
    "CLIP": CLIP_224.but(use_square_size=Only(False)),
    "VideoLlava": CLIP_224.but(steps=NUMPY_STEPS, output="pixel_values_images", **NO_PAD),
    "Llava": CLIP_224.but(steps=(whole.pad_to_square, *CLIP_224.steps), collect=whole.stacked, pad_size=...),
    "Chameleon": PLAIN.but(resample=LANCZOS, rescale_factor=0.0078, **statistics((1, 1, 1), (1, 1, 1)), **OBLONG, size=short(512), **cropped(512)),
    "MobileNetV1": MOBILENET,
    "MobileNetV2": MOBILENET.but(**NO_PAD, **LABELS),
    "MobileViT": CROPPED.but(values=whole.to_bgr, **NO_STATISTICS, **OBLONG, size=short(224), **cropped(256), do_flip_channel_order=True, **LABELS),
    "Levit": sized(CLIP_224, sizes.levit, **IMAGENET),
    "PoolFormer": sized(CLIP_224, sizes.poolformer, **IMAGENET, crop_pct=0.9),
    "ConvNext": CROPPED.but(steps=(whole.convnext, center_crop), **OBLONG, size=short(384), crop_pct=224 / 256),
    "TimmWrapper": BASE.but(steps=(whole.timm,), values=whole.by_timm, pretrained_cfg=None, do_rescale=YES, rescale_factor=Only(1 / 255), resample=..., do_normalize=YES),
    "Perceiver": CROPPED.but(steps=(whole.perceiver, *RESIZED.steps), **IMAGENET, size=square(224), **cropped(256)),
    "Sapiens2": CROPPED.but(
        steps=(whole.sapiens, center_crop), resample=BILINEAR, **IMAGENET, size=page(768, 1024), **cropped(224, False), do_pad=False,
        **LABELS, **inert("keypoint_heatmap_downscale_factor keypoint_heatmap_sigma")),
    "Donut": CROPPED.but(
        steps=(whole.donut, center_crop), resample=BILINEAR, size=page(1920, 2560), do_thumbnail=True, do_align_long_axis=Only(False), do_pad=True,
        upgrade=lambda keys: keys.update(size=keys["size"][::-1]) if isinstance(keys.get("size"), list | tuple) else None),
    "TextNet": sized(CROPPED, sizes.textnet, resample=BILINEAR, **IMAGENET, **OBLONG, size=short(640), **cropped(224, False), size_divisor=32),
    "GLPN": sized(RESIZED, sizes.rounded_down, resample=BILINEAR, **NO_STATISTICS, size=ANY, size_divisor=32),
    "DPT": DPT,
    "CHMv2": DPT.but(**statistics((0.42, 0.411, 0.296), (0.213, 0.156, 0.143)), do_resize=False, do_pad=True, keep_aspect_ratio=True, ensure_multiple_of=16, size_divisor=16),
    "PromptDepthAnything": DPT.but(**NO_CROP, prompt_scale_to_meter=ANY),
    "DeepseekVL Janus": JANUS,
    "DeepseekVLHybrid": JANUS.but(
        steps=(), collect=whole.hybrid, do_resize=YES, do_pad=YES, high_res_size=square(1024), high_res_resample=BICUBIC,
        high_res_image_mean=CLIP["image_mean"], high_res_image_std=CLIP["image_std"], high_res_background_color=ANY),
    "PI0": PLAIN.but(**OBLONG, size={"max_height": 224, "max_width": 224}, do_pad=True, pad_size=square(224)),
    "SLANeXt": sized(PLAIN, sizes.slanext, antialias=False, resample=Only(BILINEAR), **IMAGENET, size=square(512), do_pad=True, pad_size=square(512),
                     **inert("dict character td_token bos_id eos_id")),
    "PPLCNet": sized(CROPPED, sizes.lcnet, values=whole.to_bgr, resample=BILINEAR, **IMAGENET_BGR, size=ANY, **cropped(224), resize_short=256, size_divisor=1),
    "PPOCRV5ServerDet": sized(
        BASE, sizes.text_detector, collect=whole.text_detector, values=whole.to_bgr, resample=BILINEAR, **IMAGENET_BGR, size=ANY,
        limit_side_len=960, limit_type="max", max_side_limit=4000),
    "PPOCRV5ServerRec": TEXT_LINES,
    "PPOCRV6SmallRec": TEXT_LINES.but(antialias=False, values=whole.from_bgr),
    "LayoutLMv2": LAYOUT.but(values=whole.from_bgr, **NO_CROP, **NO_STATISTICS, do_rescale=Only(False)),
    "LayoutLMv3": LAYOUT,
    "SuperPoint": KEYPOINTS.but(do_grayscale=False),
    "EfficientLoFTR LightGlue SuperGlue": KEYPOINTS.but(collect=whole.pairs),
    "ConditionalDetr DeformableDetr Detr GroundingDino": DETR,
    "RfDetr": DETR.but(antialias=False),
    "RTDetr": DETR.but(upgrade=None, size=square(640), do_normalize=False, do_pad=False),
    "Yolos": sized(DETR, sizes.yolos),
    "Mask2Former MaskFormer": sized(DETR, sizes.rounded_up, size_divisor=32, do_pad=YES, _max_size=ANY, **LABELS),
    "OneFormer": DETR.but(
        collect=whole.oneformer, upgrade=None, do_pad=YES, pad_size=..., task_inputs=("panoptic",),
        **LABELS, **inert("repo_path class_info_file num_text metadata _max_size")),
    "Eomt": RESIZED.but(
        steps=(*RESIZED.steps, lambda c, picture: picture if c.do_split_image else whole.pad_to_edges(c, picture)), collect=whole.eomt,
        resample=BILINEAR, **IMAGENET, **OBLONG, size=between(640, 640), do_split_image=False, do_pad=False, **LABELS),
    "Vilt": VILT,
    "BridgeTower": VILT.but(steps=(*VILT.steps, center_crop), **CLIP, size=short(288), do_center_crop=True, crop_size=short(288)),
    "Sam": sized(SAM2, sizes.sam, collect=whole.sam, **NO_CROP, size=long(1024), do_pad=True, pad_size=square(1024)),
    "Sam2": SAM2,
    "Sam3": SAM2.but(**HALVES, size=square(1008)),
    "Apertus1p5": sized(RESIZED, sizes.emu3, collect=whole.with_sizes, size={"min_pixels": 128 * 128, "max_pixels": 1400 * 1400}, spatial_factor=16, do_pad=True),
    "Emu3": sized(RESIZED, sizes.emu3, collect=whole.with_sizes, upgrade=emu3_keys, **CLIP, size={"min_pixels": 512 * 512, "max_pixels": 1024 * 1024}, spatial_factor=8, do_pad=YES),
    "Pixtral": sized(RESIZED, sizes.pixtral, collect=whole.with_sizes, **CLIP, size=long(1024), patch_size=square(16), do_pad=True),
    "Fuyu": sized(RESIZED, sizes.fuyu, collect=whole.fuyu, resample=BILINEAR, size=page(1920, 1080), do_pad=True, padding_value=1.0, padding_mode=Only("constant"), patch_size=ANY),
    "Gemma3": BASE.but(
        collect=whole.gemma3, resample=BILINEAR, size=square(224), do_pan_and_scan=False,
        pan_and_scan_min_crop_size=None, pan_and_scan_max_num_crops=None, pan_and_scan_min_ratio_to_activate=None),
    "Aria": BASE.but(collect=whole.aria, max_image_size=980, min_image_size=336, split_image=Only(False), split_resolutions=ANY),
    "Idefics2": BASE.but(collect=whole.idefics2, resample=BILINEAR, do_resize=True, **OBLONG, size=between(378, 980), do_pad=YES, do_image_splitting=False),
    "VideoMAE": FRAMES,
    "Vivit": FRAMES.but(steps=NUMPY_STEPS, values=whole.less_one, size=short(256), rescale_factor=1 / 127.5, offset=True),
    "Tvp": sized(FRAMES, sizes.tvp, values=whole.to_bgr, size=long(448), **cropped(448), do_pad=True, pad_size=square(448),
                 constant_values=Only(0), pad_mode=Only("constant"), do_flip_channel_order=True),

    # Patches
    "Qwen2VL CohereCompass": QWEN2,
    "MiniMaxM3VL": QWEN2.but(size=between(4 * 28 * 28, 451584)),
    "Ernie4_5_VLMoe Ernie4_5_VL_Moe": BLOCKS.but(size=between(56 * 56, 28 * 28 * 6177), temporal_patch_size=1),
    "VideoLlama3": QWEN2.but(collect=patches.video_llama, **HALVES, merge_size=1, temporal_patch_size=1),
    "PaddleOCRVL": sized(QWEN2, sizes.paddle, collect=patches.paddle, size=between(384 * 384, 1536 * 1536), temporal_patch_size=1),
    "HunYuanVL HYV4VL": HUNYUAN,
    "GlmImage": sized(QWEN2, sizes.glm_image),
    "Glm4v Glm46V": GLM,
    "Glmga": GLM.but(patch_expand_factor=1),
    "Glm5Next": GLM5,
    "Cosmos3Edge": COSMOS,
    "Ovis2_5": OVIS,
    "Kimi_K25": KIMI,
    "MuseGlimmer": MUSE.but(max_image_tokens=4096),
    "NemotronH_Omni_Reasoning_V3": BASE.but(
        collect=patches.nemotron, upgrade=renamed(norm_mean="image_mean", norm_std="image_std"), **CLIP, patch_size=16, downsample_ratio=0.5,
        min_num_patches=1024, max_num_patches=13312, max_model_len=16384, _downsample_factor=ANY),
    "NeoMME": BASE.but(steps=(resize(sizes.neomme), patches.pad_to_blocks), collect=patches.with_grid_hw, layout=PIXELS, resample=BILINEAR, do_resize=True, patch_size=32, max_side=None),
    "Inkling": sized(BASE, sizes.inkling, collect=patches.inkling, resample=LANCZOS, **CLIP, **OBLONG, size=square(40), rescale_image_frac=None, rescale_image_max_upscaled_long_edge=2048),
    "Inkling2": BASE.but(collect=patches.inkling2, layout=PIXELS, size=square(40)),
    "Siglip2": sized(RESIZED, sizes.siglip2, collect=patches.siglip2, resample=BILINEAR, size=ANY, patch_size=16, max_num_patches=256),
    "Gemma4": GEMMA4,
    "Gemma4Unified": GEMMA4.but(collect=patches.gemma4_unified),

    # Tiles
    "GotOcr2": TILES,
    "Cohere2Vision": TILES.but(collect=tiles.cohere, size=square(512), crop_to_patches=True, min_patches=ANY, patch_size=ANY),
    "Ovis2": TILES.but(collect=tiles.ovis, use_covering_area_grid=True),
    "GraniteDocling": TILES.but(collect=tiles.docling, size=square(512), crop_to_patches=True, max_patches=32, dense_max_patches=Only(0),
                                **inert("dense_max_scale dense_min_aspect dense_max_aspect")),
    "DeepseekOcr2": PAGES.but(collect=tiles.deepseek, max_patches=6, tile_size=768),
    "UnlimitedOcr": PAGES.but(collect=tiles.unlimited, max_patches=32, tile_size=640, maximum_pad_value=640),
    "PerceptionLM": BASE.but(collect=tiles.perception, size=ANY, vision_input_type="thumb+tile", tile_size=448, max_num_tiles=36),
    "Idefics3 SmolVLM": IDEFICS3,
    "UltraVBert": IDEFICS3.but(size=long(3072), max_image_size=long(512), max_image_tiles=27),
    "Lfm2Vl": BASE.but(
        collect=tiles.lfm2, resample=BILINEAR, downsample_factor=2, do_image_splitting=True, min_tiles=2, max_tiles=10, use_thumbnail=True,
        min_image_tokens=64, max_image_tokens=256, encoder_patch_size=16, tile_size=512, max_pixels_tolerance=2.0, do_pad=YES,
        return_row_col_info=False, **inert("size max_num_patches")),
    "Step3p7": BASE.but(collect=tiles.step3, resample=BILINEAR, **CLIP, size=square(728), patch_size=504, max_image_size=3024, **inert("vision_patch_size downsampler_stride")),
    "MiniCPMV4_6": MINICPM,
    "MiniCPMOcr": MINICPM.but(downsample_mode="4x", small_image_upsize=Only("always")),
    "Molmo2": MOLMO.but(collect=tiles.molmo, max_crops=8, overlap_margins=(4, 4), pooling_size=(2, 2)),
    "LlavaNext": ANYRES.but(size=short(224), **cropped(224), image_grid_pinpoints=((336, 672), (672, 336), (672, 672), (1008, 336), (336, 1008))),
    "LlavaOnevision": ANYRES.but(collect=tiles.onevision, size=square(384), image_grid_pinpoints=[(384 * y, 384 * x) for y in range(1, 7) for x in range(1, 7)]),
    "Llama4": BASE.but(collect=tiles.llama4, values=whole.as_bf16, resample=BILINEAR, size=square(336), max_patches=16, resize_to_max_canvas=Only(False)),
    "Mllama": BASE.but(collect=tiles.mllama, resample=BILINEAR, size=square(224), do_pad=YES, max_image_tiles=4),
    "Phi4Multimodal": BASE.but(collect=tiles.phi4, antialias=False, size=square(448), patch_size=14, dynamic_hd=36),
})


def video(family: Family, sample: Any = sampling.uniform, samples: bool = False, **keys: Any) -> Family:
    """`samples` is whether it does so unless it is told not to."""
    usual = {"output": "pixel_values_videos", "num_frames": None, "fps": None, "return_metadata": False}
    return family.but(sample=sample, do_sample_frames=samples, **usual | keys)


CLIP_VIDEO = video(CROPPED, resample=BILINEAR, **OBLONG, size=short(224), **cropped(224), output="pixel_values")
LIMITS = inert("max_image_size max_duration")
QWEN2_VIDEO = video(QWEN2, sampling.qwen2, size=between(128 * 28 * 28, 28 * 28 * 768), min_frames=4, max_frames=768)
GLM_VIDEO = video(GLM, sampling.glm4, True, size=between(112 * 112, 28 * 28 * 2 * 30000), fps=2, max_duration=300, num_frames=ANY, max_image_size=ANY)
GEMMA4_VIDEO = video(GEMMA4, samples=True, do_normalize=True, max_soft_tokens=70, num_frames=32)
MINICPM_VIDEO = video(MINICPM, sampling.minicpm, True, max_num_frames=128, stack_frames=Only(1), num_frames=..., fps=...)
MOLMO_VIDEO = video(MOLMO, sampling.molmo2, True, steps=RESIZED.steps, collect=tiles.molmo_video, pooling_size=(3, 3), num_frames=64, max_fps=2)

VIDEOS = by_names({
    # Whole frames
    "VideoMAE": CLIP_VIDEO,
    "Timesformer": CLIP_VIDEO.but(**IMAGENET),
    "Vivit": CLIP_VIDEO.but(values=whole.less_one, size=short(256), rescale_factor=1 / 127.5),
    "VJEPA2": video(sized(CROPPED, sizes.vjepa2), resample=BILINEAR, **IMAGENET, size=ANY, **cropped(256)),
    "LlavaNextVideo VideoLlava": video(CROPPED, **CLIP, **OBLONG, size=short(224), **cropped(224)),
    "LlavaOnevision": video(CROPPED, **CLIP, **OBLONG, size=square(384)),
    "InstructBlipVideo": video(CROPPED, **CLIP, size=square(384), output="pixel_values"),
    "InternVL": video(CROPPED, sampling.internvl, **CLIP, size=square(384), initial_shift=True),
    "PerceptionLM": video(CROPPED, size=square(448)),
    "Videomt": video(CROPPED, resample=BILINEAR, **IMAGENET, size=square(640)),
    "Sam2Video": video(sized(RESIZED, sizes.fixed), collect=whole.sam, resample=BILINEAR, **IMAGENET, do_resize=YES, size=square(1024)),
    "PeVideo": video(CROPPED, sampling.ends_too, collect=whole.padded_clips, resample=BILINEAR, do_resize=False, do_rescale=False, do_normalize=False),
    "SmolVLM": video(
        RESIZED, sampling.smolvlm, steps=(resize(sizes.smolvlm), whole.to_vision_size), collect=whole.smolvlm, upgrade=smolvlm_keys,
        output="pixel_values", resample=LANCZOS, size=long(4 * 364), max_image_size=long(364), do_pad=True, do_image_splitting=ANY),
    "NemotronH_Omni_Reasoning_V3": video(
        sized(BASE, sizes.nemotron_video), collect=patches.tubelets, values=whole.by_norm, resample=Only(BICUBIC), do_rescale=YES, do_normalize=YES,
        rescale_factor=Only(1 / 255), norm_mean=None, norm_std=None, patch_size=16, downsample_ratio=0.5, video_target_num_patches=1024,
        video_maintain_aspect_ratio=YES, temporal_patch_size=2),

    # Patches
    "Qwen2VL": QWEN2_VIDEO.but(cap_pixels_per_frame=False, max_video_tokens=128000),
    "Qwen3VL CohereCompass": video(
        GLM, sampling.qwen3, True, **HALVES, size=between(128 * 32 * 32, 32 * 32 * 768), patch_size=16, fps=2, min_frames=4, max_frames=768,
        cap_pixels_per_frame=False, max_video_tokens=768, **LIMITS),
    "Cosmos3Edge": video(COSMOS, sampling.qwen3, True, size=between(64 * 64, 24 * 1024 * 1024), fps=2, min_frames=4, max_frames=768, **LIMITS),
    "HYV4VL": video(
        sized(HUNYUAN, sizes.hunyuan_video), sampling.qwen3, upgrade=None, resample=BICUBIC, **HALVES, size=between(4096, 33554432),
        max_image_size=long(1024 * 1024), fps=2, min_frames=2, max_frames=1024, max_duration=ANY),
    "VideoLlama3": sized(QWEN2_VIDEO, sizes.video_llama, collect=patches.video_llama, **HALVES, temporal_patch_size=1, max_frames=180, return_metadata=True,
                         use_token_compression=Only(False, True)),
    "Ernie4_5_VLMoe": video(
        BLOCKS, sampling.ernie, True, collect=patches.ernie, layout="g t Y X V U c y x", size=between(299 * 28 * 28, 1196 * 28 * 28),
        temporal_patch_size=Only(2), min_frames=16, max_frames=180, draw_on_frames=Only(False, True), font=ANY),
    "MiniMaxM3VL": video(
        sized(BLOCKS, sizes.minimax), collect=patches.minimax, min_pixels=4 * 28 * 28, max_pixels=768 * 28 * 28, fps=1.0, vision_segment_max_frames=4,
        **inert("size total_pixels min_frames max_frames")),
    "Glm4v": GLM_VIDEO,
    "Glm46V": GLM_VIDEO.but(sample=sampling.glm46),
    "Glmga": GLM_VIDEO.but(sample=sampling.glmga, size=between(112 * 112, 28 * 28 * 2 * 55790), patch_expand_factor=1, max_frames=640),
    "Glm5Next": video(GLM5, sampling.glm5, True, max_image_tokens=240000, fps=2, max_duration=0, max_frames=2048, num_frames=ANY, max_image_size=ANY),
    "Ovis2_5": video(OVIS),
    "Kimi_K25": video(KIMI, samples=True, max_patches=4096, temporal_patch_size=4, fps=2),
    "MuseGlimmer": video(MUSE, sampling.muse, True, max_video_frame_tokens=144, num_frames=96, fps=2.0, frame_timestamp_format=ANY),
    "Gemma4": GEMMA4_VIDEO,
    "Gemma4Unified": GEMMA4_VIDEO.but(collect=patches.gemma4_unified),
    "EmbeddingGemma2": GEMMA4_VIDEO.but(sample=sampling.embedding_gemma, num_frames=..., fps=1, max_frames=32, overflow_strategy="uniform", add_timestamps=ANY),
    "MiniCPMV4_6": MINICPM_VIDEO,
    "MiniCPMOcr": MINICPM_VIDEO.but(downsample_mode="4x"),
    "Molmo2": MOLMO_VIDEO.but(do_rescale=False, do_normalize=False),
    "Molmo3": MOLMO_VIDEO.but(sample=sampling.molmo3, num_frames=128),
})
# fmt: on
