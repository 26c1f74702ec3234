package dev.edgewise.algorithms.ondisc.offline;

import java.util.List;

/**
 * Prices for the time of edge servers. Any such prices prove a lower bound, which {@link
 * CertificateChecker} works out. Time that no span covers is free.
 *
 * @param scale prices are in units of one {@code scale}th of the cost unit
 * @param spans those of one server are in time order and do not overlap
 */
public record Certificate(long scale, List<Span> spans) {
  /**
   * From {@code start} until {@code end}, each tick of each slot of the server with this index
   * costs {@code price}.
   */
  public record Span(int server, long start, long end, long price) {
    public Span {
      if (server < 0 || start < 0 || end <= start || price < 0) {
        throw new IllegalArgumentException(
            "a span must end after it starts and hold no negative number: server %d, %d to %d, price %d"
                .formatted(server, start, end, price));
      }
    }
  }

  public Certificate {
    if (scale < 1) {
      throw new IllegalArgumentException("the scale must be positive, not " + scale);
    }
    spans = List.copyOf(spans);
  }
}
