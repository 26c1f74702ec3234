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
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commands run as the unprivileged user that {@code runAs} names, on a node started as root. */
final class OtherAccount implements Account {
  /*
   * Nothing that a job controls may act before the privileges are gone:
   *
   * - Its variables, LD_PRELOAD among them, travel under numbered names, and env unpacks them after
   *   setpriv. As arguments they would show in the process list.
   * - Its directory could be swapped for a link by another job, so the user enters it and the user
   *   empties it.
   *
   * The directories are in the temporary directory, since the user cannot enter the data directory.
   */

  private static final Logger LOG = LoggerFactory.getLogger(OtherAccount.class);
  private static final String SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin";
  private static final Path ROOT = Path.of("/");
  private static final Path TEMPORARY =
      Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();

  // The output pipe is root's, so without this a job could not open /dev/stdout or /dev/stderr.
  private static final List<String> SHARE_OUTPUT =
      List.of("/bin/sh", "-c", "chmod 622 /proc/self/fd/1 && exec \"$@\"", "edgewise");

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
      if (!ProcessGroup.isSupported()) {
        throw new IOException("that needs Linux with setsid");
      }
      OtherAccount account = new OtherAccount(lookUp(name), settings.storeId());
      account.tryOut(settings);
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
    if (!Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0)) {
      throw new IOException("the node must be started as root");
    }
    return new User(fields.get(0), id, Integer.parseUnsignedInt(fields.get(3)), fields.get(5));
  }

  private void tryOut(LocalDriver.Settings settings) throws IOException {
    RunId run = new RunId(settings.node(), 0, 0);
    String marker = RunMarker.value(settings.storeId(), run);
    Path directory = newDirectory(run);
    handOver(directory);
    ProcessGroup trial =
        start(
            List.of("/bin/sh", "-c", TRIAL, "edgewise", settings.dataDir().toString()),
            Map.of(RunMarker.VARIABLE, marker),
            directory);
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
      remove(directory);
    }
  }

  @Override
  public Path workDir() {
    return TEMPORARY;
  }

  @Override
  public Path newDirectory(RunId run) throws IOException {
    return Files.createTempDirectory(TEMPORARY, directoryPrefix);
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

  // A read that fails ends short, which the caller notices.
  @Override
  public InputStream read(Path file) throws IOException {
    return quietly(asUser("head", "-c", Long.toString(Files.size(file)), "--", file.toString()))
        .start()
        .getInputStream();
  }

  @Override
  public Map<String, String> nodeEnvironment() {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.putAll(Map.of("USER", user.name(), "LOGNAME", user.name(), "HOME", user.home()));
    return variables;
  }

  @Override
  public ProcessGroup start(List<String> command, Map<String, String> environment, Path directory)
      throws IOException {
    Map<String, String> packed = new HashMap<>();
    StringBuilder unpack = new StringBuilder("-i --");
    environment.forEach(
        (name, value) -> {
          String carrier = "EDGEWISE_" + packed.size();
          packed.put(carrier, name + "=" + value);
          unpack.append(" ${").append(carrier).append('}');
        });
    packed.put("PATH", SYSTEM_PATH);
    packed.put(RunMarker.VARIABLE, requireNonNull(environment.get(RunMarker.VARIABLE)));
    List<String> wrapper = new ArrayList<>(SHARE_OUTPUT);
    wrapper.addAll(asUser("env", "-C", directory.toString(), "-S", unpack.toString()));
    return ProcessGroup.start(wrapper, command, packed, ROOT);
  }

  @Override
  public void remove(Path directory) {
    if (directory.toFile().delete()) {
      return;
    }
    // Tools such as Go's leave directories read-only.
    String script = "chmod -R u+rwX -- \"$1\"; exec rm -rf -- \"$1\"";
    ProcessBuilder remover = quietly(asUser("sh", "-c", script, "edgewise", directory.toString()));
    try {
      if (remover.start().onExit().join().exitValue() != 0) {
        LOG.warn("Could not remove all of {}", directory);
      }
    } catch (IOException e) {
      LOG.warn("Could not remove {}: {}", directory, e.toString());
    }
  }

  @Override
  public void removeFile(Path file) throws IOException {
    var unused = quietly(asUser("rm", "-f", "--", file.toString())).start().onExit().join();
  }

  @Override
  public void removeLeftovers() {
    try (DirectoryStream<Path> left = Files.newDirectoryStream(TEMPORARY, directoryPrefix + "*")) {
      for (Path directory : left) {
        // One that was still being filled has never been the user's.
        if (Files.getAttribute(directory, "unix:uid", LinkOption.NOFOLLOW_LINKS).equals(0)) {
          WorkDirectories.remove(directory);
        } else {
          remove(directory);
        }
      }
    } catch (IOException e) {
      LOG.warn("Could not look for old working directories in {}: {}", TEMPORARY, e.toString());
    }
  }

  private static ProcessBuilder quietly(List<String> command) {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(ROOT.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().put("PATH", SYSTEM_PATH);
    return builder;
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
