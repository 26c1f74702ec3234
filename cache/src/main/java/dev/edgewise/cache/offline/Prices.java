package dev.edgewise.cache.offline;

/**
 * A bound's certificate: for each cache, the price of holding a copy there during one request.
 *
 * @param block how many consecutive requests share a price
 */
@SuppressWarnings(
    "ArrayRecordComponent") // Passed from the search to the check, and never compared.
record Prices(int block, long[][] byCacheAndBlock) {}
