package dev.edgewise.cli.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenApiComparisonTest {
  private static final String FILE =
      """
      security: [{token: []}]
      paths:
        /healthz: {get: {security: []}}
        /jobs:
          parameters: [{name: home, in: query, schema: {type: string}}]
          post:
            requestBody: {content: {json: {schema: {$ref: '#/Spec'}}}}
            responses:
              '202': {content: {json: {schema: {allOf: [{$ref: '#/Job'}, {properties: {node: {}}}]}}}}
      Spec:
        properties:
          id: {type: [string, integer]}
          weight: {minimum: 1, maximum: 10}
          outputs: {items: {maxLength: 5}}
          stay: {enum: [site, edge]}
      Job:
        required: [state]
        properties:
          state: {enum: [queued, lost]}
          exitCode: {type: number}
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      /healthz:         | /health:                             | /healthz: removed
      post:             | put:                                 | /jobs post: removed
      {security: []}    | {}                                   | needs other credentials
      name: home        | name: node                           | query:home: removed
      in: query         | in: query, required: true            | query:home: now required
      requestBody: {    | requestBody: {required: true,        | body: now required
      202               | 201                                  | 202: removed
      weight:           | mass:                                | weight: removed
      exitCode:         | code:                                | exitCode: removed
      {node: {}}        | {}                                   | node: removed
      [string, integer] | string                               | id: type was
      maximum: 10       | maximum: 9                           | weight: maximum was 10
      minimum: 1        | minimum: 2                           | weight: minimum was 1
      maxLength: 5      | maxLength: 5, pattern: a             | items: pattern was absent
      [site, edge]      | [site]                               | stay: enum was
      [queued, lost]    | [queued]                             | state: enum was
      [state]           | []                                   | required was ["state"]
      type: number      | type: string                         | exitCode: type was
      {$ref: '#/Spec'}  | {$ref: '#/Spec', required: [id]}     | required was absent
      """)
  void findsWhatIsTakenAway(String old, String now, String expected) throws IOException {
    assertThat(breaks(old, now)).singleElement().asString().contains(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Spec           | Request
      maximum: 10    | maximum: 11, description: more
      [site, edge]   | [site, edge, node]
      [queued, lost] | [queued, lost, held]
      [state]        | [state, exitCode]
      {node: {}}     | {node: {}, slot: {}}
      parameters: [  | parameters: [{name: wait, in: query},
      """)
  void passesAdditionsAndRearrangements(String old, String now) throws IOException {
    assertThat(breaks(old, now)).isEmpty();
  }

  private static List<String> breaks(String old, String now) throws IOException {
    assertThat(FILE).contains(old);
    return OpenApiComparison.breaks(Json.yaml(FILE), Json.yaml(FILE.replace(old, now)));
  }
}
