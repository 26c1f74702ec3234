package dev.edgewise.api.internal;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.internal.format.FilePattern;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns what one job has produced into the inputs of another. */
public final class OutputInputs {
  private OutputInputs() {}

  /** Returns whether a job with these outputs could make the file, directory or pattern. */
  public static boolean covers(List<String> declared, String name) {
    FilePattern wanted = new FilePattern(name);
    return declared.stream()
        .anyMatch(output -> new FilePattern(output).reaches(name) || wanted.reaches(output));
  }

  /**
   * Returns the files that a name stands for, in the order given: the file of that very name, else
   * those in that directory, else those that it matches as a pattern.
   */
  public static List<JobOutput> select(String name, List<JobOutput> produced) {
    String directory = name + "/";
    List<JobOutput> named =
        produced.stream()
            .filter(file -> file.name().equals(name) || file.name().startsWith(directory))
            .toList();
    if (!named.isEmpty() || !FilePattern.hasWildcards(name)) {
      return named;
    }
    FilePattern pattern = new FilePattern(name);
    return produced.stream().filter(file -> pattern.selects(file.name())).toList();
  }

  /**
   * Returns one upload, with its mode, for each file that an input's {@code output} stands for.
   * That may be none. The input's name takes the place of the file or directory, or of the
   * directories before a pattern's first wildcard. If it is the output's own, files keep their
   * paths.
   *
   * @throws IllegalArgumentException if a name becomes too long
   */
  public static List<JobInput> resolve(JobInput input, List<JobOutput> produced) {
    String output = requireNonNull(input.output());
    return select(output, produced).stream()
        .map(file -> upload(input, renamed(file.name(), output, input.name()), file))
        .toList();
  }

  /**
   * Like {@link #resolve} for an array, which has each task's outputs in a directory of their own.
   * Those go into one that has the input's name, unless that is a pattern.
   */
  public static List<JobInput> gather(JobInput input, List<JobOutput> produced) {
    String directory = FilePattern.hasWildcards(input.name()) ? "" : input.name() + "/";
    Map<String, List<JobOutput>> byTask = new LinkedHashMap<>();
    for (JobOutput file : produced) {
      String[] parts = file.name().split("/", 2);
      byTask
          .computeIfAbsent(parts[0], first -> new ArrayList<>())
          .add(new JobOutput(parts[1], file.sha256(), file.size(), file.mode()));
    }
    List<JobInput> inputs = new ArrayList<>();
    byTask.forEach(
        (task, files) ->
            select(requireNonNull(input.output()), files)
                .forEach(
                    file -> inputs.add(upload(input, directory + task + "/" + file.name(), file))));
    return inputs;
  }

  private static JobInput upload(JobInput input, String name, JobOutput file) {
    return new JobInput(
        name,
        null,
        file.sha256(),
        input.executable(),
        null,
        null,
        input.mode() == null ? file.mode() : input.mode(),
        input.each());
  }

  private static String renamed(String path, String output, String name) {
    if (name.equals(output)) {
      return path;
    }
    return path.equals(output) || path.startsWith(output + "/")
        ? name + path.substring(output.length())
        : name + "/" + path.substring(FilePattern.fixedStart(output).length());
  }
}
