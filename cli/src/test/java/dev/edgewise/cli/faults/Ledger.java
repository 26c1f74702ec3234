package dev.edgewise.cli.faults;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the jobs say that they did, in a file that they append to, against what the nodes say. */
final class Ledger {
  private static final String SCRIPT =
      """
      note() { echo "$1 $EDGEWISE_JOB_ID $EDGEWISE_ATTEMPT $EDGEWISE_NODE $$" >>"$0"; }
      note start
      %s
      note finish
      """;

  /** Holds a job until {@link #release}, or until the test's files are gone. */
  static final String WAIT =
      "until [ -e \"$0.$EDGEWISE_JOB_ID\" ]; do [ -e \"$0\" ] || exit 1; sleep 0.05; done";

  /** The start or finish of an attempt. */
  record Line(String id, int attempt, String node, long pid) {}

  /** The ids of the jobs that break each promise. */
  record Breaches(
      List<String> missing,
      List<String> listedTwice,
      List<String> twoFinalStates,
      List<String> startedTooOften,
      List<String> succeededWithoutFinishing) {
    static final Breaches NONE =
        new Breaches(List.of(), List.of(), List.of(), List.of(), List.of());
  }

  private record Ending(JobState state, int attempt, String node) {}

  private final Path file;
  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();

  /** The homes of the jobs that have never been said to have two copies. */
  private final Map<String, String> withOneCopy = new ConcurrentHashMap<>();

  private final Set<String> excused = ConcurrentHashMap.newKeySet();
  private final Map<String, Set<Ending>> endingsSeen = new ConcurrentHashMap<>();

  Ledger(Path file) throws IOException {
    this.file = Files.createFile(file);
  }

  JobSpec.Builder job(String id, String body) {
    return JobSpec.command("sh", "-c", SCRIPT.formatted(body), file.toString()).id(id);
  }

  void release(String... ids) throws IOException {
    for (String id : ids) {
      Files.createFile(Path.of(file + "." + id));
    }
  }

  void acknowledged(Job job) {
    if (acknowledged.add(job.id())) {
      withOneCopy.put(job.id(), job.home());
    }
    saw(job);
  }

  /** Lets the jobs be missing that had their only copy on that node. Returns how many those are. */
  int diskLost(String node) {
    List<String> ids = ids(withOneCopy, (id, home) -> home.equals(node));
    ids.forEach(withOneCopy::remove);
    excused.addAll(ids);
    return ids.size();
  }

  /** Lets a job be missing that was never acknowledged, though it may have started. */
  void abandoned(String id) {
    excused.add(id);
  }

  int acknowledgedCount() {
    return acknowledged.size();
  }

  void saw(Job job) {
    if (job.copies() > 1) {
      withOneCopy.remove(job.id());
    }
    if (job.state().isFinal()) {
      endingsSeen
          .computeIfAbsent(job.id(), id -> ConcurrentHashMap.newKeySet())
          .add(new Ending(job.state(), job.attempt(), job.node()));
    }
  }

  List<Line> starts(String id) {
    return lines("start").getOrDefault(id, List.of());
  }

  List<Line> finishes(String id) {
    return lines("finish").getOrDefault(id, List.of());
  }

  /** Judges the list of all jobs, taken once the nodes have come to rest. */
  Breaches breaches(List<Job> listed) {
    listed.forEach(this::saw);
    Map<String, List<Job>> jobs = listed.stream().collect(Collectors.groupingBy(Job::id));
    Map<String, List<Line>> starts = lines("start");
    Map<String, List<Line>> finishes = lines("finish");
    return new Breaches(
        Stream.concat(acknowledged.stream(), jobs.keySet().stream())
            .filter(
                id ->
                    jobs.containsKey(id)
                        ? !jobs.get(id).get(0).state().isFinal()
                        : !excused.contains(id))
            .distinct()
            .sorted()
            .toList(),
        ids(jobs, (id, copies) -> copies.size() > 1),
        ids(endingsSeen, (id, endings) -> endings.size() > 1),
        ids(
            starts,
            (id, lines) ->
                jobs.containsKey(id)
                    ? !areDistinctAttempts(lines, jobs.get(id).get(0).spec().retries())
                    : !excused.contains(id)),
        ids(
            jobs,
            (id, copies) -> !isBorneOut(copies.get(0), finishes.getOrDefault(id, List.of()))));
  }

  private static boolean areDistinctAttempts(List<Line> starts, int retries) {
    return starts.size() <= retries + 1
        && starts.stream().map(Line::attempt).distinct().count() == starts.size();
  }

  private static boolean isBorneOut(Job job, List<Line> finishes) {
    return job.state() != JobState.SUCCEEDED
        || finishes.stream()
            .anyMatch(line -> line.attempt() == job.attempt() && line.node().equals(job.node()));
  }

  private static <T> List<String> ids(Map<String, T> byId, BiPredicate<String, T> guilty) {
    return byId.keySet().stream().filter(id -> guilty.test(id, byId.get(id))).sorted().toList();
  }

  private Map<String, List<Line>> lines(String event) {
    try {
      String text = Files.readString(file);
      return text.substring(0, text.lastIndexOf('\n') + 1)
          .lines()
          .map(line -> line.split(" ", -1))
          .filter(words -> words[0].equals(event))
          .map(
              words ->
                  new Line(
                      words[1], Integer.parseInt(words[2]), words[3], Long.parseLong(words[4])))
          .collect(Collectors.groupingBy(Line::id));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
