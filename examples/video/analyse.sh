#!/bin/sh
# Prints the brightness of each frame. It reads at the clip's own pace, in place of a slow model.
set -eu
frames=$(ffmpeg -nostdin -v error -re -i "$1" -vf signalstats,metadata=print:key=lavfi.signalstats.YAVG:file=- -f null -)
echo "$frames" | sed -n "s/^lavfi.signalstats.YAVG=/$(basename "$1" .mp4),/p"
