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
        rm -rf root; mkdir -p root/bin; mkdir -m 1777 root/tmp
        cp "$(command -v busybox)" root/bin/
        for applet in $(busybox --list); do [ -e root/bin/$applet ] || ln -s busybox root/bin/$applet; done
        tar -C root -cf - . | podman import --change 'ENV PATH=/bin' --change 'ENV FROM_IMAGE=yes' --change 'ENTRYPOINT ["false"]' - %s
        """
            .formatted(image));
  }

  /**
   * Makes a base image of this machine's Java and a few of its tools, in place of one from a
   * registry.
   */
  void importJava(String store, String image) throws IOException, InterruptedException {
    shell(
        store,
        """
        java='%s'
        rm -rf root; mkdir -p root/bin root/etc root/opt root/var/lib; mkdir -m 1777 root/tmp
        for tool in sh env tar gzip mkdir mktemp rm mv tail dirname readlink locale setsid useradd echo; do
          cp "$(which $tool)" root/bin/
        done
        "$java/bin/jlink" --add-modules java.se,jdk.management,jdk.unsupported,jdk.crypto.ec,jdk.net --output root/opt/java
        root/opt/java/bin/java -Xshare:dump >/dev/null
        ldd root/bin/* root/opt/java/bin/java root/opt/java/lib/libzip.so root/opt/java/lib/server/libjvm.so /lib/*/libdl.so.2 2>&1 |
          grep -o '[[:space:]]/\\(usr/\\)\\?lib[^ ]*' | sort -u | xargs cp -L --parents -t root /lib/*/libdl.so.2 /lib/*/libpthread.so.0
        echo root:x:0:0::/:/bin/sh >root/etc/passwd; echo root:x:0: >root/etc/group
        tar -C root -cf - . | podman import --change 'ENV PATH=/opt/java/bin:/bin' - %s
        """
            .formatted(System.getProperty("java.home"), image));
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
