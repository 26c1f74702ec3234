package dev.edgewise.benchmarks;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.loadtests.fleet.LocalFleet;
import dev.edgewise.loadtests.fleet.NodeProcess;
import dev.edgewise.loadtests.fleet.TempDirectory;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Times {@code edgewise run} with a large input that its command copies to an output, which is
 * downloaded, against {@link PlainCopies plain copies} of the same bytes. Each run has new nodes.
 */
public final class LargeFiles {
  private static final String USAGE = "LargeFiles [SIZE] [ROUNDS] [CASE...]";

  /*
   * Every case writes the bytes five times: to the home's objects, to the job's directory, by the
   * job's command, back to the objects, and to the client's directory. Each copy but the command's
   * is hashed, and so is the input before it is sent, since its digest names it. The two objects
   * are synced. Any object that a second node must store is one more copy, hash and sync.
   *
   * The baseline is not given the copy that a worker caches, or the hash with which a node checks
   * what it serves.
   */
  private enum Case {
    HOME(false, 1, 0),
    /** The output is stored on the worker, and then at home. */
    AWAY(true, 1, 1),
    /** The standby stores the input and the output. */
    HOME_TWO_COPIES(false, 2, 2),
    /** The standby is the worker, so it has the output already. */
    AWAY_TWO_COPIES(true, 2, 2);

    final boolean away;
    final int copies;
    final int furtherObjects;

    Case(boolean away, int copies, int furtherObjects) {
      this.away = away;
      this.copies = copies;
      this.furtherObjects = furtherObjects;
    }
  }

  private record Cost(double seconds, double processorSeconds) {}

  private record Round(Cost product, Cost plain) {}

  private LargeFiles() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    long size = ByteSize.parse(args.length > 0 ? args[0] : "2GB").bytes();
    int rounds = new Arguments(USAGE, List.of(args)).count(1, 3);
    List<Case> cases =
        args.length > 2
            ? List.of(args).subList(2, args.length).stream()
                .map(name -> Case.valueOf(name.toUpperCase(Locale.ROOT)))
                .toList()
            : List.of(Case.values());
    Map<Case, List<Round>> results = new EnumMap<>(Case.class);
    try (TempDirectory scratch = TempDirectory.plain()) {
      Path input = scratch.directory().resolve("in");
      String sha256 = PlainCopies.writeRandom(input, size);
      for (int round = 0; round < rounds; round++) {
        for (Case each : cases) {
          Round result = new Round(product(each, input, sha256), plain(each, input));
          System.err.println(each + ": " + result);
          results.computeIfAbsent(each, first -> new ArrayList<>()).add(result);
        }
      }
    }
    System.out.printf(
        "Medians of %d rounds with %,d bytes; processor seconds in brackets%n", rounds, size);
    results.forEach(LargeFiles::print);
  }

  private static void print(Case measured, List<Round> rounds) {
    System.out.printf(
        Locale.ROOT,
        "%-16s %6.1f s (%5.1f); %d copies, %d hashes and %d syncs %5.1f s (%5.1f); ratio %.2f (%.2f)%n",
        measured,
        median(rounds, round -> round.product().seconds()),
        median(rounds, round -> round.product().processorSeconds()),
        5 + measured.furtherObjects,
        5 + measured.furtherObjects,
        2 + measured.furtherObjects,
        median(rounds, round -> round.plain().seconds()),
        median(rounds, round -> round.plain().processorSeconds()),
        median(rounds, round -> round.product().seconds() / round.plain().seconds()),
        median(
            rounds,
            round -> round.product().processorSeconds() / round.plain().processorSeconds()));
  }

  private static double median(List<Round> rounds, ToDoubleFunction<Round> figure) {
    double[] sorted = rounds.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  private static Cost product(Case measured, Path input, String sha256)
      throws IOException, InterruptedException {
    try (LocalFleet fleet = Product.fleet();
        TempDirectory downloads = TempDirectory.plain()) {
      List<LocalFleet.Member> members = new ArrayList<>();
      String settings = "{copies: %d}".formatted(measured.copies);
      members.add(new LocalFleet.Member("home", settings));
      if (measured.away || measured.copies > 1) {
        members.add(new LocalFleet.Member("other", settings));
      }
      List<NodeProcess> nodes = fleet.start(members);
      // The added byte makes the output a new object, which no node can have already.
      ProcessBuilder run =
          new ProcessBuilder(
                  Product.LAUNCHER.toString(),
                  "run",
                  "--require=node=" + (measured.away ? "other" : "home"),
                  "--input=" + input,
                  "--output=out",
                  "--",
                  "sh",
                  "-c",
                  "cp in out && printf x >>out")
              .directory(downloads.directory().toFile())
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .redirectError(ProcessBuilder.Redirect.INHERIT);
      run.environment().put("EDGEWISE_URL", nodes.get(0).url());
      run.environment().put("EDGEWISE_TOKEN", fleet.token());

      double processorBefore = processorSeconds(nodes);
      long start = System.nanoTime();
      if (run.start().waitFor() != 0) {
        throw new IOException("the job failed");
      }
      Cost cost = new Cost(Product.secondsSince(start), processorSeconds(nodes) - processorBefore);
      check(downloads.directory().resolve("out"), Files.size(input), sha256);
      return cost;
    }
  }

  private static void check(Path output, long inputBytes, String sha256) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(output.toFile(), "rw")) {
      file.seek(inputBytes);
      boolean endsRight = file.read() == 'x' && file.read() < 0;
      file.setLength(inputBytes);
      if (!endsRight || !Digests.of(output).equals(sha256)) {
        throw new IOException("the output is not the input with one more byte");
      }
    }
  }

  private static Cost plain(Case measured, Path input) throws IOException, InterruptedException {
    try (TempDirectory copies = TempDirectory.plain()) {
      double processorBefore = processorSeconds(List.of());
      long start = System.nanoTime();
      PlainCopies.run(input, copies.directory(), measured.furtherObjects);
      return new Cost(Product.secondsSince(start), processorSeconds(List.of()) - processorBefore);
    }
  }

  private static double processorSeconds(List<NodeProcess> nodes) throws IOException {
    double seconds = processorSeconds(ProcessHandle.current().pid());
    for (NodeProcess node : nodes) {
      seconds += processorSeconds(node.pid());
    }
    return seconds;
  }

  /** Counts the children that have ended too. Linux gives the four times in hundredths. */
  private static double processorSeconds(long pid) throws IOException {
    String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
    String[] afterName = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    return Arrays.stream(afterName, 11, 15).mapToLong(Long::parseLong).sum() / 100.0;
  }
}
