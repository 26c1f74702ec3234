package dev.edgewise.benchmarks;

/** Tells the null checker that JMH calls this method before any other. */
@interface Initializer {}
