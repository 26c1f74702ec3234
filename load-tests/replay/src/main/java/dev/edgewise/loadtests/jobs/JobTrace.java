package dev.edgewise.loadtests.jobs;

import dev.edgewise.loadtests.trace.Earliest;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The usable jobs of a trace, in order of arrival, with distinct ids.
 *
 * @param skipped how many records of the whole input could not be used, by reason
 */
public record JobTrace(List<TraceJob> jobs, Map<String, Long> skipped) {

  /**
   * Reads the files as one trace and keeps its first {@code limit} usable jobs.
   *
   * @throws BadInputException if a file is damaged or in another format, or no job is usable
   */
  public static JobTrace read(List<Path> files, JobFormat format, int limit, Progress progress) {
    Earliest<TraceJob> found = new Earliest<>(limit, progress);
    switch (format) {
      case SWF -> SwfReader.read(files, found);
      case GOOGLE -> GoogleReader.read(files, found);
      case AZURE_FUNCTIONS -> AzureFunctionsReader.read(files, found);
      case SACCT -> SacctReader.read(files, found);
      case JSON ->
          throw new BadInputException(
              files.get(0)
                  + ": this needs a trace (swf, google, azure-functions or sacct), not an instance");
    }
    Map<String, Integer> uses = new HashMap<>();
    List<TraceJob> jobs = new ArrayList<>();
    for (TraceJob job : found.usable(files.get(0))) {
      // Trace ids are numbers, and two files may use the same ones.
      int use = uses.merge(job.id(), 1, Integer::sum);
      jobs.add(use == 1 ? job : job.withId(job.id() + "#" + use));
    }
    return new JobTrace(List.copyOf(jobs), found.skipped());
  }

  /** Returns when a job arrives, from 0 for the first job to 1 for the last of {@code count}. */
  public double shareOfSpan(int index, int count) {
    double first = jobs.get(0).arrivalSeconds();
    double span = jobs.get(count - 1).arrivalSeconds() - first;
    return span == 0 ? 0 : (jobs.get(index).arrivalSeconds() - first) / span;
  }
}
