package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.format.ClientFiles;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.api.internal.format.FileModes;
import dev.edgewise.api.internal.format.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One of the inputs that {@code --input [NAME=]PLACE} stands for. The place is a local file,
 * directory or pattern, {@code URL[#sha256=HEX]} or {@code job://ID/OUTPUT}.
 */
record InputArgument(JobInput input, @Nullable Path file) {
  private static final String OF_A_JOB = "job://";
  private static final Pattern NAMED = Pattern.compile("(?s)([^=:]+)=(.+)");

  /** Reads each file to its end, for its checksum. A relative path starts at the base. */
  static List<InputArgument> parse(String typed, Path base) {
    Matcher named = NAMED.matcher(typed);
    return named.matches() && !Files.exists(base.resolve(typed))
        ? of(named.group(1), named.group(2), base)
        : of(null, typed, base);
  }

  /** Like {@link #parse}, with the name and the place apart. */
  static List<InputArgument> of(@Nullable String name, String place, Path base) {
    return place.matches("(?s)\\w+://.*")
        ? List.of(ofRemote(name, place))
        : ClientFiles.find(base, place, name).stream().map(InputArgument::ofFile).toList();
  }

  private static InputArgument ofRemote(@Nullable String name, String place) {
    if (place.regionMatches(true, 0, OF_A_JOB, 0, OF_A_JOB.length())) {
      String[] parts = place.substring(OF_A_JOB.length()).split("/", 2);
      if (parts.length < 2) {
        throw new IllegalArgumentException("write another job's output as job://ID/OUTPUT");
      }
      return new InputArgument(
          JobInput.outputOf(requireNonNullElse(name, parts[1]), parts[0], parts[1]), null);
    }
    return new InputArgument(name == null ? JobInput.url(place) : JobInput.url(name, place), null);
  }

  /** Takes one of the files that {@link ClientFiles#find} gives, and reads it for its checksum. */
  static InputArgument ofFile(ClientFiles.Named local) {
    Path file = local.file();
    try {
      String mode = FileModes.of(file);
      JobInput input = JobInput.uploaded(local.name(), Digests.of(file)).withMode(mode);
      // A file system without modes may still know programs.
      return new InputArgument(
          mode == null && Files.isExecutable(file) ? input.asExecutable() : input, file);
    } catch (IOException e) {
      throw new IllegalArgumentException(file + " cannot be read: " + e, e);
    }
  }

  /**
   * Returns the inputs of one job, or refuses them before any upload if no request could list them.
   */
  static List<InputArgument> fitting(List<InputArgument> ofOneJob) {
    FileNames.checkTogether("inputs", ofOneJob.stream().map(each -> each.input.name()).toList());
    int bytes = Wire.bytes(ofOneJob.stream().map(InputArgument::input).toList()).length;
    if (bytes > Wire.MAX_REQUEST_BYTES) {
      throw new IllegalArgumentException(
          "the list of these %d files is longer than a job's limit of %s, which holds about %d of them; pack some with tar"
              .formatted(
                  ofOneJob.size(),
                  new ByteSize(Wire.MAX_REQUEST_BYTES),
                  (long) ofOneJob.size() * Wire.MAX_REQUEST_BYTES / bytes));
    }
    return ofOneJob;
  }

  /** Sends the files that the node lacks, several at a time, and equal ones once. */
  static void uploadAll(List<InputArgument> inputs, Supplier<NodeApi> node, Terminal terminal)
      throws InterruptedException {
    Set<String> seen = new HashSet<>();
    List<InputArgument> files =
        inputs.stream().filter(each -> each.file != null && seen.add(each.input.sha256())).toList();
    if (!files.isEmpty()) {
      NodeApi api = node.get();
      Transfers.each(files, each -> each.upload(api, terminal));
    }
  }

  /** Sends the file, unless the node has it. */
  void upload(NodeApi api, Terminal terminal) throws InterruptedException {
    String sha256 = input.sha256();
    if (file != null && sha256 != null) {
      api.store(sha256, file, terminal::note);
    }
  }

  /** Returns it as a file that goes to one task of an array. */
  InputArgument forEachTask() {
    return new InputArgument(input.withEach(true), file);
  }
}
