package dev.edgewise.node.core.simulation;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.core.port.Images;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.node.ImageStock;
import java.util.Optional;
import java.util.stream.Collectors;

/** Pretend pulls, which take as long as a node expects before it has measured one. */
public final class SimImages implements Images {
  public static final long IMAGE_BYTES = 100_000_000;

  private final Loop loop;
  private final SimNode.Settings node;

  SimImages(Loop loop, SimNode.Settings node) {
    this.loop = loop;
    this.node = node;
  }

  @Override
  public ImageStock stock() {
    return node.images.isEmpty()
        ? ImageStock.EMPTY
        : new ImageStock(
            node.images.stream().collect(Collectors.toMap(ImageStock::keyOf, image -> IMAGE_BYTES)),
            ImageStock.EMPTY.pullBytesPerSecond());
  }

  @Override
  public void fetch(ImageName image, Reply<Boolean> here) {
    if (!node.images.contains(image) && !node.containment.mayPull(image)) {
      loop.later(() -> here.refuse(new EdgewiseException(403, "may not pull " + image)));
      return;
    }
    loop.after(
        stock().pullMicros(image, Optional.of(IMAGE_BYTES)),
        () -> {
          node.images.add(image);
          here.ok(true);
        });
  }
}
