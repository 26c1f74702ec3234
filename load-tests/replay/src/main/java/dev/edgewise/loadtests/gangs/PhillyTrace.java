package dev.edgewise.loadtests.gangs;

import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The usable jobs of Microsoft's Philly trace, in order of submission and then of the input.
 *
 * @param skipped how many records of the whole input could not be used, by reason
 */
public record PhillyTrace(List<PhillyJob> jobs, Map<String, Long> skipped) {
  public PhillyTrace {
    jobs = List.copyOf(jobs);
    skipped = Collections.unmodifiableMap(new TreeMap<>(skipped));
  }

  /**
   * Reads the files as one trace and keeps its first {@code limit} usable jobs. One that needs more
   * than {@code devices} is not usable.
   *
   * @throws BadInputException if a file is damaged or in another format, or no job is usable
   */
  public static PhillyTrace read(List<Path> files, int limit, int devices, Progress progress) {
    return new PhillyReader(limit, devices, progress).read(files);
  }
}
