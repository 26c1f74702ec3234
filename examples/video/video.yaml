# Cuts each clip into pieces, measures each piece wherever there is room, and joins the results.
name: video
steps:
  split:
    each: clips/*.mp4
    inputs: split.sh
    run: ./split.sh "$EDGEWISE_FILE"
    outputs: pieces
    retries: 1
  analyse:
    each: split=job://split/pieces
    inputs: analyse.sh
    run: ./analyse.sh "$EDGEWISE_FILE" >frames.csv
    outputs: frames.csv
    retries: 1
  merge:
    inputs: [merge.sh, parts=job://analyse/frames.csv]
    run: ./merge.sh parts/*/frames.csv >report.csv
    outputs: report.csv
    retries: 1
