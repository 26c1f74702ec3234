package dev.edgewise.node.content;

/** What was read is not one whole, right version. Reading afresh from the origin may help. */
final class ChangedException extends RuntimeException {
  ChangedException(String message) {
    super(message);
  }
}
