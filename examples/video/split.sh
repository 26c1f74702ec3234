#!/bin/sh
# Cuts a clip into pieces of two seconds, in the directory "pieces".
set -eu
mkdir -p pieces
exec ffmpeg -nostdin -v error -i "$1" -c copy -f segment -segment_time 2 -reset_timestamps 1 \
  "pieces/$(basename "$1" .mp4)-%03d.mp4"
