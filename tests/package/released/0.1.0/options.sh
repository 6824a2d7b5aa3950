#!/bin/bash
# Every command, option and word of 0.1.0's command line. It needs in.mp4, of 20 frames at 320x240.
set -eu

run() { yuvfuse "$@" >said || { echo "This was refused: yuvfuse $*" && false; }; }
convert() { run convert in.mp4 --output out.npy --frames :1 --quiet "$@"; }
encode() { run convert in.mp4 -o out.yuv --frames :1 -q "$@"; }

# Usage: each OPTION 'WORD...' COMMAND...
each() { for word in $2; do "${@:3}" "$1" "$word"; done; }

matrices='bt601 bt709 bt2020 smpte240m fcc'
sitings='left center topleft'

run --version
run convert --help
run convert -h
for command in devices formats presets; do run $command --json; done
run probe in.mp4 --json --matrix bt601 --range full --siting center --fields tff --aspect 4:3 \
    --transfer pq --primaries p3 --peak-nits 600 --input-options probesize=9999 --timeout 60
run bench --device cpu --rounds 1 --json C6-1t

# The source
each --matrix "$matrices" convert
each --range 'limited full' convert
each --siting "$sitings" convert
each --transfer 'sdr pq hlg' convert
each --primaries 'bt709 bt2020 p3' convert --transfer pq --peak-nits 600
each --fields 'progressive tff bff' convert
convert --aspect 4:3 --input-options probesize=9999 --timeout 60
convert --plane 1

# Raw frames and tensors
encode --format nv12 --coded-size 384x256
raw=(out.yuv --input-format nv12 --input-size 320x240 --input-pitch 384 --input-rows 256)
run probe "${raw[@]}" --input-rate 29.97
each --input-rate '25 30000/1001' run convert "${raw[@]}" -q -o out.npy
for tensor in u8,hwc,rgb i8,chw,bgr f16,hwc,gray bf16,chw,rgb f32,hwc,bgr; do
    IFS=, read -r dtype layout channels <<<"$tensor"
    run convert in.mp4 -q -o out.raw --frames :1 --dtype "$dtype" --layout "$layout" \
        --channels "$channels" --scale 100 --mean 1/2 --std 2
    run convert out.raw -q -o out.npy --input-size 320x240 --input-dtype "$dtype" \
        --input-layout "$layout" --input-channels "$channels" \
        --input-scale 100 --input-mean 1/2 --input-std 2
done
convert --dtype f32 --mean 0.1,0.2,0.3 --std 1,2,3

# Frames
each --frames '2:8:3 -2: ::-7 3,1,4' run convert in.mp4 -q -o out.npy
run convert in.mp4 -q -o out.npy --from 0:00.5 --until 1.5 --fps 2
run convert in.mp4 in.mp4 -q -o out.npy --evenly 3

# Geometry
each --preset 'yolo yolo-rect yolox scrfd imagenet clip clip-hf siglip sam sam2 sam3 paddle-det
    paddle-rec' convert
each --rotate '0 90 180 270' convert
each --flip 'horizontal vertical' convert
each --size '64x48 64x x48' convert --crop -8,4,100,80
each --fit 'stretch letterbox cover shrink yolox scrfd sam torchvision transformers' \
    convert --size 64x64
each --anchor 'center topleft' convert --size 64x64 --fit cover --cover-fraction 0.875
each --pad '114 1,2,3' convert --size 64x64 --place 8,8,40,30
each --pad-value '7 1,2,3' convert --size 64x64 --fit letterbox
each --filter 'nearest linear cubic area linear-aa cubic-aa lanczos-aa' convert --size 64x
each --chroma 'interpolate repeat' convert

# Warps and many crops
each --border 'constant replicate' convert --warp 1,0.2,0,0,1,0
convert --warp 1,0,0,0,1,0,0.001,0,1 --inverse
convert --size 64x64 --warp-box 160,120,80,80,30
convert --size 64x64 --warp-quad 10,10,200,20,190,200,20,180
convert --size 64x64 --landmarks 100,100,200,110 --landmarks-to 16,32,48,32
convert --preset arcface --landmarks 60,40,95,44,75,60,60,80,88,82
convert --size 64x64 --boxes - <<<'0: 10 10 90 90'
convert --size 64x64 --warps - --inverse <<<'1;0;5;0;1;5'

# Outputs
for kind in npy png jpg y4m mp4 mkv raw yuv; do
    run convert in.mp4 -q --frames :1 -o "kind.$kind"
    run convert in.mp4 -q --frames :1 -o "$kind" --out-kind "$kind"
done
each --metadata 'out.jsonl -' convert
each --out-matrix "$matrices" encode
each --out-range 'limited full' encode
each --out-siting "$sitings" encode
each --out-fields 'progressive tff bff' encode
each --tonemap 'auto off on' convert --transfer hlg
run convert in.mp4 -q -o out.mkv --frames :2 --out-aspect 4:3 --out-rate 30000/1001 \
    --encoder mpeg4 --encoder-options g=1,bf=0

# Running
each --device 'auto cpu' convert --threads=2
each --decoder 'auto software' convert
