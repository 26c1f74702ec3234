package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The device files of the machine's GPUs, by the indices that the node's settings use. */
final class GpuDevices {
  private static final List<String> SHARED =
      List.of("nvidiactl", "nvidia-uvm", "nvidia-uvm-tools", "kfd");
  private static final String AMD = "0x1002";

  private final Path root;

  /** The root holds {@code dev}, {@code proc} and {@code sys}. */
  GpuDevices(Path root) {
    this.root = root;
  }

  /**
   * Returns the control devices, which every GPU needs and which give access to none by themselves.
   */
  List<Path> shared() {
    return SHARED.stream().map(root.resolve("dev")::resolve).filter(Files::exists).toList();
  }

  Optional<Path> of(int index) {
    List<Path> all = Files.exists(root.resolve("dev/kfd")) ? amd() : nvidia();
    return Optional.of(index < all.size() ? all.get(index) : root.resolve("dev/nvidia" + index))
        .filter(Files::exists);
  }

  // Indices follow the order on the PCI bus, and the N of /dev/nvidiaN may not.
  private List<Path> nvidia() {
    return sorted("proc/driver/nvidia/gpus")
        .flatMap(gpu -> lines(gpu.resolve("information")))
        .filter(line -> line.startsWith("Device Minor:"))
        .map(line -> root.resolve("dev/nvidia" + line.replaceAll("\\D", "")))
        .toList();
  }

  private List<Path> amd() {
    return sorted("sys/class/drm")
        .filter(card -> card.getFileName().toString().startsWith("renderD"))
        .filter(card -> lines(card.resolve("device/vendor")).anyMatch(AMD::equals))
        .map(card -> root.resolve("dev/dri").resolve(card.getFileName()))
        .toList();
  }

  private Stream<Path> sorted(String directory) {
    return Stream.of(requireNonNullElse(root.resolve(directory).toFile().listFiles(), new File[0]))
        .map(File::toPath)
        .sorted();
  }

  private static Stream<String> lines(Path file) {
    try {
      return Files.readAllLines(file).stream();
    } catch (IOException absent) {
      return Stream.empty();
    }
  }
}
