package dev.edgewise.loadtests.fleet;

import dev.edgewise.api.NodeInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/**
 * Node processes on loopback, with free ports, a temporary directory and a token of its own.
 * Nothing of it outlasts this JVM, even if that is killed. One thread drives it; any may close it.
 */
public final class LocalFleet implements AutoCloseable {
  /**
   * A node to start.
   *
   * @param yaml its config file; the fleet sets its name, directory, ports and peers
   */
  public record Member(String name, String yaml) {}

  private final Path launcher;
  private final String javaOptions;
  private final String token = UUID.randomUUID().toString();
  private final TempDirectory temporary;
  private final List<NodeProcess> nodes = new CopyOnWriteArrayList<>();
  private final Thread exitHook = new Thread(this::stopAll, "edgewise-fleet-stop");
  private boolean coordinated;
  private volatile boolean closed;

  /** Takes the path of {@code bin/edgewise}. */
  public LocalFleet(Path launcher) throws IOException {
    this(launcher, NodeProcess.SHORT_LIVED_JVM);
  }

  /** The options are for the nodes' JVMs. */
  public LocalFleet(Path launcher, String javaOptions) throws IOException {
    this.javaOptions = javaOptions;
    this.launcher = launcher.toAbsolutePath();
    this.temporary = new TempDirectory(this.launcher.resolveSibling("edgewise-local-cloud"));
    Runtime.getRuntime().addShutdownHook(exitHook);
  }

  public String token() {
    return token;
  }

  /** Starts a coordinator. Nodes started after it need an invitation in their config. */
  public NodeProcess startCoordinator(Member member) throws IOException, InterruptedException {
    coordinated = true;
    NodeProcess coordinator = launch("coordinator", member);
    coordinator.awaitReady();
    return coordinator;
  }

  /**
   * Starts nodes, and returns once all living ones see each other. A name that was used before gets
   * its old data directory back.
   */
  public List<NodeProcess> start(List<Member> members) throws IOException, InterruptedException {
    List<NodeProcess> started = new ArrayList<>();
    for (Member member : members) {
      boolean founder = ready().isEmpty();
      NodeProcess node = launch("node", member);
      started.add(node);
      if (founder) {
        node.awaitReady(); // The others need its port, and then start side by side.
      }
    }
    for (NodeProcess node : started) {
      node.awaitReady();
    }
    List<NodeProcess> living = ready();
    for (NodeProcess node : living) {
      node.await("see all its peers", () -> seesAll(node, living));
    }
    return started;
  }

  /** Returns whether it has been closed, perhaps by Ctrl-C. */
  public boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    stopAll();
    try {
      Runtime.getRuntime().removeShutdownHook(exitHook);
    } catch (IllegalStateException alreadyExiting) {
      // The hook finds nothing left to do.
    }
  }

  private synchronized NodeProcess launch(String verb, Member member) throws IOException {
    if (closed) {
      throw new IllegalStateException("the fleet has been stopped");
    }
    Path directory = Files.createDirectories(temporary.directory().resolve(member.name()));
    List<String> program = new ArrayList<>(List.of(launcher.toString(), verb, "--cluster-port=0"));
    if (!coordinated) {
      ready().forEach(peer -> program.add("--join=" + peer.clusterAddress()));
    }
    NodeProcess node = new NodeProcess(program, member, directory, token, javaOptions);
    nodes.add(node);
    temporary.usedBy(node.pid());
    return node;
  }

  private List<NodeProcess> ready() {
    return nodes.stream().filter(NodeProcess::isReady).toList();
  }

  private static boolean seesAll(NodeProcess node, List<NodeProcess> living) {
    return node.api().nodes().items().stream()
        .filter(seen -> seen.state() == NodeInfo.State.UP)
        .map(NodeInfo::url)
        .collect(Collectors.toSet())
        .containsAll(living.stream().map(NodeProcess::url).toList());
  }

  private synchronized void stopAll() {
    if (!closed) {
      closed = true;
      nodes.forEach(NodeProcess::askToStop);
      nodes.forEach(NodeProcess::stop);
      temporary.close();
    }
  }
}
