package dev.edgewise.node.content;

import dev.edgewise.api.internal.format.WebAddress;
import java.util.Map;

/**
 * A URL as it is to be sent, and the headers with which the node signs in.
 *
 * @param credentials empty if the node sends none of its own
 */
public record OriginRequest(WebAddress url, Map<String, String> credentials) {
  static OriginRequest plain(WebAddress url) {
    return new OriginRequest(url, Map.of());
  }

  /** Leaves out the credentials. */
  @Override
  public String toString() {
    return url.toString();
  }
}
