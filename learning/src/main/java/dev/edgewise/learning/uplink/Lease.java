package dev.edgewise.learning.uplink;

import java.util.List;

/** The answer to a {@link Bid}: these picos hold permits for one term from when it was sent. */
public record Lease(String bidder, long sequence, long sentAt, long term, List<String> picos) {}
