package org.example.images;

import dev.edgewise.api.JobContext;
import dev.edgewise.api.JobHandler;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import javax.imageio.ImageIO;

/** Convolves the grey image {@code in.png} with the square of weights in {@code model.txt}. */
public final class Filter implements JobHandler {
  @Override
  public String name() {
    return "filter";
  }

  @Override
  public Object run(JobContext job) throws IOException, InterruptedException {
    Path directory = job.directory();
    double[] weights =
        Arrays.stream(Files.readString(directory.resolve("model.txt")).strip().split("\\s+"))
            .mapToDouble(Double::parseDouble)
            .toArray();
    int side = (int) Math.sqrt(weights.length);
    BufferedImage in = ImageIO.read(directory.resolve("in.png").toFile());
    int width = in.getWidth();
    int[] pixels = in.getRaster().getSamples(0, 0, width, in.getHeight(), 0, (int[]) null);
    BufferedImage out =
        new BufferedImage(
            width - side + 1, in.getHeight() - side + 1, BufferedImage.TYPE_BYTE_GRAY);
    for (int y = 0; y < out.getHeight(); y++) {
      job.checkpoint(); // Here a more urgent job can take the slot.
      for (int x = 0; x < out.getWidth(); x++) {
        double sum = 0;
        for (int at = 0; at < weights.length; at++) {
          sum += weights[at] * pixels[(y + at / side) * width + x + at % side];
        }
        out.getRaster().setSample(x, y, 0, Math.min(255, Math.abs(sum)));
      }
    }
    ImageIO.write(out, "png", directory.resolve("out.png").toFile());
    return Map.of("pixels", out.getWidth() * out.getHeight());
  }
}
