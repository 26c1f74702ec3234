package dev.edgewise.loadtests.series;

import dev.edgewise.tables.input.BadInputException;
import java.nio.file.Path;
import java.util.stream.DoubleStream;

/**
 * The samples of one file, oldest first. There is at least one, and none is negative.
 *
 * @param skipped how many rows held no sample
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record Series(String name, double[] samples, long skipped) {
  public static final int MAX_SAMPLES = 20_000_000;

  public int size() {
    return samples.length;
  }

  public double at(int index) {
    return samples[index];
  }

  static final class Builder {
    private final Path file;
    private final DoubleStream.Builder samples = DoubleStream.builder();
    private int size;
    private long skipped;

    Builder(Path file) {
      this.file = file;
    }

    void add(long line, double sample) {
      if (++size > MAX_SAMPLES) {
        throw BadInputException.at(file, line, "a series has at most " + MAX_SAMPLES + " samples");
      }
      samples.add(sample);
    }

    void skip() {
      skipped++;
    }

    int size() {
      return size;
    }

    Series build() {
      if (size == 0) {
        throw new BadInputException(file + ": holds no samples");
      }
      return new Series(String.valueOf(file.getFileName()), samples.build().toArray(), skipped);
    }
  }
}
