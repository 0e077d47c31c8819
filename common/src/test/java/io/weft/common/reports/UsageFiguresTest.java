package io.weft.common.reports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.errors.WeftException;
import io.weft.proto.GetUsageRequest.Grouping;
import io.weft.proto.UsageAmounts;
import io.weft.proto.UsageReport;
import io.weft.proto.UsageRow;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class UsageFiguresTest {
  private static final long HOUR_MS = 3_600_000;
  private static final long NOW_MS = Instant.parse("2027-03-10T12:00:00Z").toEpochMilli();

  @Test
  void theCsvHasHoursWasteAndMeanWaitsAndLeavesOutWhatWasNotMeasured() {
    UsageAmounts amounts =
        UsageAmounts.newBuilder()
            .setApplications(2)
            .setApplicationWaitMs(3000)
            .setContainers(10)
            .setContainerWaitMs(250)
            .setAllocatedMemoryMbMs(20_000_000L * 1024 * HOUR_MS)
            .setUsedMemoryMbMs(512 * HOUR_MS)
            .setAllocatedVcoreMs(HOUR_MS)
            .setUsedCpuMs(2 * HOUR_MS)
            .setAllocatedGpuMs(36)
            .build();

    assertThat(csv(UsageRow.newBuilder().setUser("ada").setAmounts(amounts)))
        .isEqualTo(
            "user,name,applications,containers,allocatedGibHours,usedGibHours,wastedGibHours,"
                + "allocatedVcoreHours,usedVcoreHours,wastedVcoreHours,allocatedGpuHours,usedGpuHours,"
                + "wastedGpuHours,meanApplicationWaitSeconds,meanContainerWaitSeconds\r\n"
                + "\"ada\",\"(others)\",2,10,20000000,0.5,19999999.5,1,2,0,0.00001,,,1.5,0.025\r\n");
  }

  static Stream<Arguments> names() {
    return Stream.of(
        Arguments.of("=sum(a:a)", "'=sum(a:a)"),
        Arguments.of("+a", "'+a"),
        Arguments.of("-a", "'-a"),
        Arguments.of("@a", "'@a"),
        Arguments.of("  =a", "'  =a"),
        Arguments.of("\uFF1Da", "'\uFF1Da"),
        Arguments.of("a;=b", "a;'=b"),
        Arguments.of("a\",\"=b", "a\"\",'\"\"=b"),
        Arguments.of("\t=a\r\n=b", "\\x09=a\\x0d\\x0a=b"),
        Arguments.of("größe, a-b=c", "größe, a-b=c"));
  }

  @ParameterizedTest
  @MethodSource("names")
  void noNameBecomesAFormulaOrLeavesItsCell(String name, String written) {
    assertThat(csv(UsageRow.newBuilder().setUser("ada").setName(name)).lines())
        .hasSize(2)
        .last()
        .asString()
        .startsWith("\"ada\",\"" + written + "\",0,");
  }

  @ParameterizedTest
  @CsvSource({
    "'', 2027-02-08T12:00:00Z",
    "36h, 2027-03-09T00:00:00Z",
    "' 2W', 2027-02-24T12:00:00Z",
    "2027-03-10, 2027-03-10T00:00:00Z",
    "9999w, 1970-01-01T00:00:00Z"
  })
  void aPeriodIsALengthOrADate(String since, Instant start) {
    assertThat(UsageFigures.request("", since, "", "", NOW_MS).getSinceMs())
        .isEqualTo(start.toEpochMilli());
  }

  @ParameterizedTest
  @CsvSource({
    "team, 30d, 'user, queue or name'",
    "user, 30, such as 30d",
    "user, 3m, such as 30d",
    "user, 2027-02-30, such as 2027-01-31",
    "user, 2027-03-11, has not begun"
  })
  void aMistakeIsExplained(String by, String since, String remedy) {
    assertThatThrownBy(() -> UsageFigures.request(by, since, "", "", NOW_MS))
        .isInstanceOf(WeftException.class)
        .hasMessageContaining(remedy);
  }

  private static String csv(UsageRow.Builder row) {
    return UsageCsv.of(
        UsageFigures.of(Grouping.NAME, UsageReport.newBuilder().addRows(row).build()));
  }
}
