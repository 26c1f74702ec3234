package dev.edgewise.loadtests.jobs;

import dev.edgewise.loadtests.trace.BadInputException;
import dev.edgewise.loadtests.trace.Choices;
import dev.edgewise.loadtests.trace.TraceFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The file formats that hold jobs. */
public enum JobFormat {
  SWF("swf"),
  GOOGLE("google"),
  AZURE_FUNCTIONS("azure-functions"),
  /** A whole instance with its servers, where the others hold only arrivals and sizes. */
  JSON("json");

  private static final Pattern GOOGLE_PART = Pattern.compile("part-\\d+-of-\\d+\\.csv");

  private final String label;

  JobFormat(String label) {
    this.label = label;
  }

  public static JobFormat named(String name) {
    return Choices.named("format", name, List.of(values()), format -> format.label);
  }

  /** The one format that all these files' names point to. */
  public static JobFormat of(List<Path> files) {
    JobFormat first = of(files.get(0));
    for (Path file : files) {
      if (of(file) != first) {
        throw new BadInputException(
            "%s is %s but %s is %s; a trace has one format"
                .formatted(files.get(0), first.label, file, of(file).label));
      }
    }
    return first;
  }

  private static JobFormat of(Path file) {
    String name = TraceFiles.plainName(file);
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
    throw new BadInputException(
        file + ": the name does not show the format; give --format, one of " + labels());
  }

  private static String labels() {
    return Arrays.stream(values()).map(format -> format.label).collect(Collectors.joining(", "));
  }
}
