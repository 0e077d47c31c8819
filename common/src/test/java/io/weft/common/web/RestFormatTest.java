package io.weft.common.web;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestFormatTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "| JSON",
        "*/* | JSON",
        "application/* | JSON",
        "text/plain | JSON",
        "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2 | JSON",
        "application/json, application/xml | JSON",
        "application/xml;q=0.5, application/json | JSON",
        "application/xml;q=0 | JSON",
        ",;q=,; | JSON",
        "application/xml | XML",
        "Text/XML; charset=UTF-8 | XML",
        "application/xml, application/json | XML",
        "*/*, application/xml | XML",
        "application/json;q=0, */* | XML",
        "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8 | XML"
      })
  void theAcceptHeaderChoosesByWeightAndThenByOrder(String header, RestFormat chosen) {
    assertThat(RestFormat.accepted(header)).isEqualTo(chosen);
  }
}
