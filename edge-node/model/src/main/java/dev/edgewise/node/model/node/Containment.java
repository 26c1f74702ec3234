package dev.edgewise.node.model.node;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.ImageName;
import java.util.List;
import java.util.Optional;

/**
 * The terms on which a node runs commands, as far as they decide which jobs it can take.
 *
 * @param offline whether commands have no network
 * @param registries prefixes of the images that it may pull
 */
public record Containment(boolean offline, boolean runsImages, List<String> registries) {
  public static final Containment NONE = new Containment(false, false, List.of());

  public boolean mayPull(ImageName image) {
    return registries.stream().anyMatch(image::isUnder);
  }

  Optional<String> objection(JobSpec job) {
    if (job.image() != null && !runsImages) {
      return Optional.of("runs no images (images.engine)");
    }
    return offline && job.worldSize() > 1
        ? Optional.of("gives jobs no network, which a gang needs")
        : Optional.empty();
  }
}
