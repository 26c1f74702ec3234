package dev.edgewise.advice;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where the runs and their prices are.
 *
 * @param prices null if the runs have columns for them
 * @param priceTable which of the price file's lists to use; null for the one that fits
 */
public record AdviceFiles(
    Path runs, @Nullable Path prices, @Nullable String priceTable, ColumnMapping columns) {}
