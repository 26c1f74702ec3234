package dev.edgewise.loadtests.jobs;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.Skipped;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The usable jobs of a trace, in order of arrival, with distinct ids.
 *
 * @param skipped how many records of the whole input could not be used, by reason
 */
public record JobTrace(List<TraceJob> jobs, Map<String, Long> skipped) {
  public JobTrace {
    jobs = List.copyOf(jobs);
    skipped = Collections.unmodifiableMap(new TreeMap<>(skipped));
  }

  /**
   * Reads the files as one trace and keeps its first {@code limit} usable jobs.
   *
   * @throws BadInputException if a file is damaged or in another format, or no job is usable
   */
  public static JobTrace read(List<Path> files, JobFormat format, int limit, Progress progress) {
    JobCollector collector = new JobCollector(limit, progress);
    switch (format) {
      case SWF -> SwfReader.read(files, collector);
      case GOOGLE -> GoogleReader.read(files, collector);
      case AZURE_FUNCTIONS -> AzureFunctionsReader.read(files, collector);
      case JSON ->
          throw new BadInputException(
              files.get(0)
                  + ": this needs a trace (swf, google or azure-functions), not an instance");
    }
    JobTrace trace = collector.trace();
    if (trace.jobs.isEmpty()) {
      throw Skipped.noUsableJobs(files.get(0), trace.skipped);
    }
    return trace;
  }

  /** Returns when a job arrives, from 0 for the first job to 1 for the last of {@code count}. */
  public double shareOfSpan(int index, int count) {
    double first = jobs.get(0).arrivalSeconds();
    double span = jobs.get(count - 1).arrivalSeconds() - first;
    return span == 0 ? 0 : (jobs.get(index).arrivalSeconds() - first) / span;
  }
}
