package dev.edgewise.algorithms.ondisc;

/** One server's quote for a job. Servers are numbered by the host. */
public record Bid(int server, Quote quote) {}
