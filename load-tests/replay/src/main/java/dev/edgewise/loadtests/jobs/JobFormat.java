package dev.edgewise.loadtests.jobs;

import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.DataFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The file formats that hold jobs. */
public enum JobFormat {
  SWF,
  GOOGLE,
  AZURE_FUNCTIONS,
  /** A whole instance with its servers, where the others hold only arrivals and sizes. */
  JSON,
  SACCT;

  private static final Pattern GOOGLE_PART = Pattern.compile("part-\\d+-of-\\d+\\.csv");

  public static JobFormat of(@Nullable String typed, List<Path> files) {
    return Formats.choose(typed, values(), files, JobFormat::of);
  }

  private static JobFormat of(Path file) {
    String name = DataFiles.plainName(file);
    if (name.endsWith(".swf")) {
      return SWF;
    }
    if (name.endsWith(".json")) {
      return JSON;
    }
    if (name.contains("azure")) {
      return AZURE_FUNCTIONS;
    }
    if (GOOGLE_PART.matcher(name).matches()
        || name.contains("google")
        || name.contains("job_events")) {
      return GOOGLE;
    }
    if (name.contains("sacct") || name.contains("slurm")) {
      return SACCT;
    }
    throw Formats.notShownBy(file, values());
  }
}
