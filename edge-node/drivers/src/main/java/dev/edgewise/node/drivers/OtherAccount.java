package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.support.StartupException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commands run as the unprivileged user that {@code runAs} names, on a node started as root. */
final class OtherAccount implements Account {
  /*
   * The directories are in the temporary directory, since the user cannot enter the data directory.
   * Each lies in one that is root's, so that another job cannot swap it for a link. A job can still
   * swap the files inside, so the node reads only what the user may read, and deletes as the user.
   */

  private static final Logger LOG = LoggerFactory.getLogger(OtherAccount.class);
  private static final String INNER = "work";
  private static final Path TEMPORARY =
      Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();

  private static final String TRIAL =
      """
      if [ -x "$1" ]; then echo "that user can enter $1; run chmod 700 on it"
      else echo ready; kill -STOP $$; fi
      """;

  /** A line of the user database. */
  private record User(String name, int id, int group, String home) {}

  private final User user;
  private final String directoryPrefix;

  private OtherAccount(User user, String storeId) {
    this.user = user;
    this.directoryPrefix = "edgewise-" + storeId + "-";
  }

  /** Starts one trial process, and throws a {@link StartupException} unless all went as it must. */
  static OtherAccount open(String name, LocalDriver.Settings settings) {
    try {
      if (!SetsidChild.isSupported()) {
        throw new IOException("that needs Linux with setsid");
      }
      OtherAccount account = new OtherAccount(lookUp(name), settings.storeId());
      account.runTrial(settings);
      return account;
    } catch (IOException e) {
      throw new StartupException(
          "cannot run commands as '%s' (runAs): %s".formatted(name, e.getMessage()), e);
    }
  }

  private static User lookUp(String name) throws IOException {
    Process getent = new ProcessBuilder("getent", "passwd", "--", name).start();
    List<String> fields;
    try (InputStream output = getent.getInputStream()) {
      fields = List.of(new String(output.readAllBytes(), UTF_8).split(":", -1));
    }
    if (fields.size() < 7) {
      throw new IOException("there is no such user");
    }
    int id = Integer.parseUnsignedInt(fields.get(2));
    if (id == 0) {
      throw new IOException("that is root; name an unprivileged user");
    }
    if (!OwnAccount.isRoot()) {
      throw new IOException("the node must be started as root");
    }
    return new User(fields.get(0), id, Integer.parseUnsignedInt(fields.get(3)), fields.get(5));
  }

  private void runTrial(LocalDriver.Settings settings) throws IOException {
    RunId run = new RunId(settings.node(), 0, 0);
    String marker = RunMarker.value(settings.storeId(), run);
    Path directory = newDirectory(run);
    handOver(directory);
    List<String> line = List.of("/bin/sh", "-c", TRIAL, "edgewise", settings.dataDir().toString());
    ProcessTree trial =
        ProcessTree.start(
            asUser(
                new Launch(line, Map.of(RunMarker.VARIABLE, marker), directory)
                    .withPackedEnvironment()));
    try (BufferedReader output = new BufferedReader(new InputStreamReader(trial.output(), UTF_8))) {
      String said = requireNonNullElse(output.readLine(), "a trial command said nothing");
      if (!said.equals("ready")) {
        throw new IOException(said);
      }
      if (!trial.leaderEnvironment().contains(marker)) {
        throw new IOException("without CAP_SYS_PTRACE the node cannot find its jobs after a crash");
      }
    } finally {
      trial.kill();
      trial.awaitExit();
      remove(directory);
    }
  }

  @Override
  public Path workDir() {
    return TEMPORARY;
  }

  @Override
  public Path newDirectory(RunId run) throws IOException {
    Path outer = Files.createTempDirectory(TEMPORARY, directoryPrefix);
    Path inner =
        Files.createDirectory(
            outer.resolve(INNER),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Files.setPosixFilePermissions(outer, PosixFilePermissions.fromString("rwx--x--x"));
    return inner;
  }

  // The directory itself goes last, since from then on the user could swap what is in it.
  @Override
  public void handOver(Path directory) throws IOException {
    try (Stream<Path> tree = Files.walk(directory)) {
      for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.setAttribute(path, "unix:gid", user.group());
        Files.setAttribute(path, "unix:uid", user.id());
      }
    }
  }

  @Override
  public InputStream read(Path file, Path pinned) throws IOException {
    if (!pinned.equals(file)) {
      // A pinned file cannot be swapped, so checking its permissions is safe, and saves a process.
      if (!mayRead(pinned)) {
        throw new AccessDeniedException(file.toString());
      }
      return Files.newInputStream(pinned);
    }
    // If head fails, the stream ends early, which the caller notices by the size.
    return Programs.helper(
            asUser("head", "-c", Long.toString(Files.size(file)), "--", file.toString()))
        .start()
        .getInputStream();
  }

  // An owner could always make its file readable.
  private boolean mayRead(Path file) throws IOException {
    Set<PosixFilePermission> rights = Files.getPosixFilePermissions(file);
    return Files.getAttribute(file, "unix:uid").equals(user.id())
        || rights.contains(
            Files.getAttribute(file, "unix:gid").equals(user.group())
                ? PosixFilePermission.GROUP_READ
                : PosixFilePermission.OTHERS_READ);
  }

  @Override
  public Map<String, String> nodeEnvironment() {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.putAll(Map.of("USER", user.name(), "LOGNAME", user.name(), "HOME", user.home()));
    return variables;
  }

  @Override
  public String ids() {
    return Integer.toUnsignedString(user.id()) + ":" + Integer.toUnsignedString(user.group());
  }

  @Override
  public Launch asUser(Launch launch) {
    return launch.asOtherUser(asUser());
  }

  @Override
  public void remove(Path directory) {
    if (!directory.toFile().delete()) {
      WorkDirectories.empty(directory, asUser());
    }
    if ((Files.exists(directory) && !directory.toFile().delete())
        || !requireNonNull(directory.getParent()).toFile().delete()) {
      LOG.warn("Could not remove all of {}", directory);
    }
  }

  @Override
  public void removeUnused(Path directory) {
    WorkDirectories.remove(requireNonNull(directory.getParent()));
  }

  @Override
  public void removeFile(Path file) throws IOException {
    var unused = Programs.helper(asUser("rm", "-f", "--", file.toString())).start().onExit().join();
  }

  @Override
  public void removeLeftovers() {
    try (DirectoryStream<Path> left = Files.newDirectoryStream(TEMPORARY, directoryPrefix + "*")) {
      for (Path outer : left) {
        Path directory = outer.resolve(INNER);
        if (!isRoots(outer)) {
          // In the first release the outer directory belonged to the user.
          WorkDirectories.empty(outer, asUser());
          var unused = outer.toFile().delete();
        } else if (Files.exists(directory) && !isRoots(directory)) {
          remove(directory);
        } else {
          removeUnused(directory);
        }
      }
    } catch (IOException e) {
      LOG.warn("Could not look for old working directories in {}: {}", TEMPORARY, e.toString());
    }
  }

  private static boolean isRoots(Path path) throws IOException {
    return Files.getAttribute(path, "unix:uid", LinkOption.NOFOLLOW_LINKS).equals(0);
  }

  private List<String> asUser(String... command) {
    List<String> line =
        new ArrayList<>(
            List.of(
                "setpriv",
                "--reuid=" + Integer.toUnsignedString(user.id()),
                "--regid=" + Integer.toUnsignedString(user.group()),
                "--init-groups",
                "--inh-caps=-all",
                "--no-new-privs",
                "--"));
    line.addAll(List.of(command));
    return line;
  }
}
