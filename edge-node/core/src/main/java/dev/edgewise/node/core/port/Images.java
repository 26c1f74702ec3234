package dev.edgewise.node.core.port;

import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.model.node.ImageStock;

/** The container images of this machine. Every call is on the node's loop, and none blocks. */
public interface Images {
  ImageStock stock();

  /**
   * Pulls an image unless it is here. The reply comes on the loop, never from inside the call.
   * After a retryable refusal the same call may be made again; any other fails the attempt.
   */
  void fetch(ImageName image, Reply<Boolean> here);
}
