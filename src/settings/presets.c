/* The presets, each of which is a list of settings. */
#include <string.h>

#include <yuvfuse/presets.h>

/* clang-format off */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define VALUES(filter, layout, channels) \
    "filter", filter, "chroma", "repeat", "dtype", "f32", "layout", layout, "channels", channels
#define TENSOR(width, height, filter, channels) \
    "width", #width, "height", #height, VALUES(filter, "chw", channels)
#define QWEN(patch, least, most) \
    "min_pixels", #least, "max_pixels", #most, VALUES("cubic-aa", "cthw", "rgb"), \
    "patch", #patch, "merge", "2", "patch_frames", "2"
#define RGB YF_FORMAT_RGB_CHW_F32
#define BGR YF_FORMAT_BGR_CHW_F32
#define AROUND_ZERO "mean", "0.5", "std", "0.5"
#define IMAGENET "mean", "0.485,0.456,0.406", "std", "0.229,0.224,0.225"
#define CLIP "mean", "0.48145466,0.4578275,0.40821073", "std", "0.26862954,0.26130258,0.27577711"

static const yf_preset presets[] = {
    {"yolo", "Ultralytics: a 640x640 letterbox, padded with 114; RGB from 0 to 1", RGB, 0,
     LIST(TENSOR(640, 640, "linear", "rgb"), "fit", "letterbox", "pad", "114")},
    {"yolo-rect", "The same, padded only to multiples of 32", RGB, 0,
     LIST(TENSOR(640, 640, "linear", "rgb"), "fit", "letterbox", "pad", "114", "geometry", "trim-padding")},
    {"yolox", "YOLOX: the top left of 640x640, padded with 114; BGR from 0 to 255", BGR, 0,
     LIST(TENSOR(640, 640, "linear", "bgr"), "fit", "yolox", "anchor", "topleft", "pad", "114", "scale", "255")},
    {"scrfd", "InsightFace's detector: the top left of 640x640; (RGB - 127.5) / 128", RGB, 0,
     LIST(TENSOR(640, 640, "linear", "rgb"), "fit", "scrfd", "anchor", "topleft", "scale", "255", "mean", "127.5", "std", "128")},
    {"arcface", "InsightFace's recogniser: 112x112, aligned by 5 landmarks; RGB from -1 to 1", RGB, 5,
     LIST(TENSOR(112, 112, "linear", "rgb"), "geometry", "face", "scale", "255", "mean", "127.5", "std", "127.5")},
    {"imagenet", "torchvision: the short side to 256, then the centre 224x224; ImageNet's statistics", RGB, 0,
     LIST(TENSOR(224, 224, "linear-aa", "rgb"), "fit", "torchvision", "cover_fraction", "0.875", IMAGENET)},
    {"clip", "CLIP: the short side to 224, bicubic, then the centre; CLIP's statistics", RGB, 0,
     LIST(TENSOR(224, 224, "cubic-aa", "rgb"), "fit", "torchvision", CLIP)},
    {"clip-hf", "The same, centred as transformers does it", RGB, 0,
     LIST(TENSOR(224, 224, "cubic-aa", "rgb"), "fit", "transformers", CLIP)},
    {"siglip", "SigLIP: stretched to 224x224, bicubic; RGB from -1 to 1", RGB, 0,
     LIST(TENSOR(224, 224, "cubic-aa", "rgb"), AROUND_ZERO)},
    {"sam", "Segment Anything: the top left of 1024x1024; ImageNet's statistics, then padded with 0", RGB, 0,
     LIST(TENSOR(1024, 1024, "linear-aa", "rgb"), "fit", "sam", "anchor", "topleft", "pad_value", "0", IMAGENET)},
    {"sam2", "SAM 2: stretched to 1024x1024; ImageNet's statistics", RGB, 0,
     LIST(TENSOR(1024, 1024, "linear-aa", "rgb"), IMAGENET)},
    {"sam3", "SAM 3: stretched to 1008x1008; RGB from -1 to 1", RGB, 0,
     LIST(TENSOR(1008, 1008, "linear-aa", "rgb"), AROUND_ZERO)},
    {"paddle-det", "PaddleOCR's detector: at most 960, in multiples of 32; BGR with ImageNet's figures", BGR, 0,
     LIST(TENSOR(960, 960, "linear", "bgr"), "geometry", "round-sides", IMAGENET)},
    {"paddle-rec", "PaddleOCR's recogniser: a quad of text, at the left of 320x48; BGR from -1 to 1", BGR, 4,
     LIST(TENSOR(320, 48, "cubic", "bgr"), "geometry", "text", "border", "replicate", "pad_value", "0", AROUND_ZERO)},
    {"detr", "DETR: the short side to 800, and the long one to at most 1333; ImageNet's statistics", RGB, 0,
     LIST("shortest_side", "800", "longest_side", "1333", VALUES("linear-aa", "chw", "rgb"), IMAGENET)},
    {"qwen2-vl", "Qwen2-VL and 2.5-VL, for a clip: patches of 14 in blocks, frames in pairs; CLIP's statistics", RGB, 0,
     LIST(QWEN(14, 100352, 602112), CLIP), 1},
    {"qwen2-vl-image", "The same, with the budget of pixels that a picture has", RGB, 0,
     LIST(QWEN(14, 3136, 1003520), CLIP), 1},
    {"qwen3-vl", "Qwen3-VL, for a clip: patches of 16, and one budget for all frames; RGB from -1 to 1", RGB, 0,
     LIST(QWEN(16, 131072, 786432), "budget", "clip", AROUND_ZERO), 1},
    {"siglip2-naflex", "SigLIP 2 NaFlex: up to 256 patches of 16, and then zeros; RGB from -1 to 1", YF_FORMAT_RGB_HWC_F32, 0,
     LIST(VALUES("linear-aa", "hwc", "rgb"), "patch", "16", "max_patches", "256", AROUND_ZERO), 1},
    {"internvl", "InternVL: up to 12 tiles of 448x448, and a thumbnail; ImageNet's statistics", RGB, 0,
     LIST(TENSOR(448, 448, "cubic-aa", "rgb"), "max_tiles", "12", "thumbnail", "true", IMAGENET), 1},
};
/* clang-format on */

const yf_preset *yf_preset_at(size_t index)
{
    return index < sizeof presets / sizeof *presets ? &presets[index] : NULL;
}

const yf_preset *yf_preset_by_name(const char *name)
{
    const yf_preset *preset = NULL;
    for (size_t i = 0; name && (preset = yf_preset_at(i)) && strcmp(preset->name, name) != 0;)
        i++;
    return preset;
}
