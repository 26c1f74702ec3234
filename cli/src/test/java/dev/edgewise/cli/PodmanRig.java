package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;

import dev.edgewise.cli.Installation.Result;
import dev.edgewise.cli.Installation.Running;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Stores of Podman's in a scratch directory, an image of BusyBox, and a registry on loopback. */
final class PodmanRig implements AutoCloseable {
  private final Installation edgewise;
  private final Path scratch;
  private final Set<String> stores = new HashSet<>();

  PodmanRig(Installation edgewise, Path scratch) {
    this.edgewise = edgewise;
    this.scratch = scratch;
  }

  /** Returns the words that give a program a store of its own, as another machine would have. */
  List<String> store(String name) throws IOException {
    Path directory = Files.createDirectories(scratch.resolve("s-" + name));
    Path storage =
        Files.writeString(
            directory.resolve("storage.conf"),
            "[storage]\ndriver = 'overlay'\nrunroot = '%s/run'\ngraphroot = '%1$s/graph'\n"
                .formatted(directory));
    Path engine =
        Files.writeString(
            directory.resolve("containers.conf"),
            "[engine]\ncgroup_manager = 'cgroupfs'\nevents_logger = 'none'\nlock_type = 'file'\ntmp_dir = '%s/tmp'\n"
                .formatted(directory));
    stores.add(name);
    return List.of("env", "CONTAINERS_STORAGE_CONF=" + storage, "CONTAINERS_CONF=" + engine);
  }

  Result shell(String store, String script) throws IOException, InterruptedException {
    List<String> line = new ArrayList<>(store(store));
    line.addAll(List.of("sh", "-ec", "cd \"$0\"; " + script, scratch.toString()));
    return edgewise.startProgram(Map.of(), line).finish().succeeded();
  }

  void importBusyBox(String store, String image) throws IOException, InterruptedException {
    shell(
        store,
        """
        rm -rf root; mkdir -p root/bin root/tmp
        cp "$(command -v busybox)" root/bin/
        for applet in $(busybox --list); do [ -e root/bin/$applet ] || ln -s busybox root/bin/$applet; done
        tar -C root -cf - . | podman import --change 'ENV PATH=/bin' --change 'ENV FROM_IMAGE=yes' --change 'ENTRYPOINT ["false"]' - %s
        """
            .formatted(image));
  }

  /** Returns its address. */
  String startRegistry() throws IOException {
    String address = "127.0.0.1:" + freePort();
    Path settings =
        Files.writeString(
            scratch.resolve("registry.yaml"),
            "{version: 0.1, storage: {inmemory: {}}, http: {addr: '%s'}}".formatted(address));
    Running registry =
        edgewise.startProgram(Map.of(), List.of("docker-registry", "serve", settings.toString()));
    patiently().until(() -> registry.err().contains("listening on"));
    return address;
  }

  static int freePort() throws IOException {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return probe.getLocalPort();
    }
  }

  @Override
  public void close() throws IOException {
    try {
      for (String store : List.copyOf(stores)) {
        shell(
            store,
            "podman rm --all --force --time 0; umount s-%s/graph/overlay || true".formatted(store));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
