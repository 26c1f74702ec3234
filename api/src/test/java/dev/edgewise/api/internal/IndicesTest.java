package dev.edgewise.api.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.format.Indices;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndicesTest {
  @Test
  void rangesComeInAnyOrderAndWithSpaces() {
    Indices indices = Indices.parse("20, 1,5 - 10:2");

    assertThat(indices.stream()).containsExactly(1L, 5L, 7L, 9L, 20L);
    assertThat(indices).hasToString("1,5-9:2,20");
    assertThat(Indices.parse("0-999999999").size()).isEqualTo(Indices.LIMIT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "5-1|must rise",
        "0-9:0|must rise",
        "0-9,9|overlap",
        "0-9:2,3|overlap",
        "-1|like 0-99",
        "0..9|like 0-99",
        "1,|like 0-99",
        "0-9%2|like 0-99",
        "1000000000|below a billion"
      })
  void mistakeIsNamed(String text, String complaint) {
    assertThatThrownBy(() -> Indices.parse(text)).hasMessageContaining(complaint);
  }

  @Test
  void itAgreesWithAPlainSet() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      TreeSet<Long> plain = new TreeSet<>();
      List<String> ranges = new ArrayList<>();
      for (long first = random.nextInt(4); first < 40; first += 11 + random.nextInt(3)) {
        long last = first + random.nextInt(11);
        int step = 1 + random.nextInt(3);
        ranges.add(first + "-" + last + ":" + step);
        for (long index = first; index <= last; index += step) {
          plain.add(index);
        }
      }
      Indices indices = Indices.parse(String.join(",", ranges));
      long bound = random.nextInt(55);
      TreeSet<Long> below = new TreeSet<>(plain.headSet(bound));
      below.removeIf(index -> random.nextBoolean());

      assertThat(indices.countBelow(bound)).isEqualTo(plain.headSet(bound).size());
      assertThat(indices.contains(bound)).isEqualTo(plain.contains(bound));
      assertThat(Indices.parse(indices.from(bound, below).toString()).stream())
          .containsExactlyElementsOf(
              Stream.concat(below.stream(), plain.tailSet(bound).stream()).toList());
    }
  }
}
