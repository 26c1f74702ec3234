package dev.edgewise.cli.server;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.LocalToken;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.node.server.Node;
import dev.edgewise.node.server.UnpackDirectory;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.server.config.NodeSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What {@code node} and {@code coordinator} share: running until a signal. */
abstract class ServerCommand implements Callable<Integer> {
  /** What {@code --json} prints once the node takes jobs. */
  record Ready(
      String name,
      String site,
      String url,
      int bridgePort,
      String clusterAddress,
      @Nullable String linkAddress,
      @Nullable Integer linkPort) {}

  @Spec CommandSpec command;

  @Mixin SettingOptions settings;

  @Option(names = "--json", description = "Print the node's addresses as JSON once it is ready.")
  boolean json;

  // For a parent process, whose death then closes the pipe and stops the node.
  @Option(names = "--stop-on-stdin-close", hidden = true)
  boolean stopOnStdinClose;

  int serve(BiFunction<NodeSettings, String, Node> start) throws IOException, InterruptedException {
    NodeConfig config;
    Node node;
    try {
      NodeSettings all = settings.load();
      config = all.node();
      UnpackDirectory.useFor(config.dataDir());
      node = start.apply(all, LocalToken.ofNode(System.getenv()));
    } catch (IllegalArgumentException e) {
      throw new UsageException(String.valueOf(e.getMessage()), e);
    }
    // Picocli loads the parameter types of this class's methods, lambdas too, for every command.
    Runnable stop = node::close;
    Runnable withdraw = LocalAddress.publish(config, node.url(), command.commandLine().getErr());
    Thread hook =
        new Thread(
            () -> {
              withdraw.run();
              stop.run();
              // An orderly stop is a success, although the JVM would report the signal that
              // asked for it.
              Runtime.getRuntime().halt(0);
            },
            "edgewise-stop");
    Runtime.getRuntime().addShutdownHook(hook);
    announce(
        new Ready(
            config.name(),
            node.site(),
            node.url(),
            node.bridgePort(),
            node.clusterAddress(),
            node.linkAddress(),
            node.linkPort()),
        config.slots(),
        node.isInFleet());
    if (json && command.commandLine().getOut().checkError()) {
      // Whoever waits for the addresses would wait forever.
      Runtime.getRuntime().removeShutdownHook(hook);
      withdraw.run();
      stop.run();
      return 1;
    }
    IdleMemory.watch();
    var unused = node.leaseOver().thenRunAsync(this::leaveAtEndOfLease);
    if (stopOnStdinClose) {
      System.in.transferTo(OutputStream.nullOutputStream());
    } else {
      new CountDownLatch(1).await();
    }
    return 0;
  }

  private void leaveAtEndOfLease() {
    command.commandLine().getErr().println("This cloud machine's lease has run out; stopping");
    System.exit(0);
  }

  private void announce(Ready ready, int slots, boolean inFleet) {
    String links =
        ready.linkAddress() == null ? "dialling out only" : "links at " + ready.linkAddress();
    String company =
        inFleet
            ? "site " + ready.site() + " of its fleet, " + links
            : "others join with --join " + ready.clusterAddress();
    if (json) {
      command.commandLine().getOut().println(Wire.tree(ready));
    }
    command
        .commandLine()
        .getErr()
        .printf(
            "Node %s is ready at %s with %d %s (bridge port %d; %s)%n",
            ready.name(),
            ready.url(),
            slots,
            slots == 1 ? "slot" : "slots",
            ready.bridgePort(),
            company);
  }
}
