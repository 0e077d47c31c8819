package io.weft.common.authority;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AuditLogTest {
  private static final Rule KILL = Rule.change("KillApplication", Rule.USERS);
  private static final Rule GET = Rule.read("GetApplication", Rule.USERS);

  private final WeftException denied = new WeftException(ErrorCode.ACCESS_DENIED, "No.");
  private final WeftException noToken = new WeftException(ErrorCode.UNAUTHENTICATED, "No.");

  private final List<String> lines = new ArrayList<>();
  private final List<Runnable> periodEnds = new ArrayList<>();
  private final AuditLog audit = new AuditLog(lines::add, periodEnds::add);

  @Test
  void aChangeNamesWhoDidWhatForWhomAndFromWhere() {
    audit.changed(KILL, user("livy").actingFor("ada"), new ApplicationId(7, 1));

    assertThat(lines)
        .containsExactly(
            "result=OK operation=KillApplication user=livy role=USER for=ada over=grpc"
                + " from=192.0.2.1 target=application_7_0001");
  }

  @Test
  void usersTextForgesNeitherALineNorAField() {
    audit.changed(KILL, user("eve"), "x\" user=root\nresult=OK\u2028\u001b[2J\\");

    assertThat(lines)
        .singleElement()
        .asString()
        .endsWith(" target=\"x\\\" user=root\\u000aresult=OK\\u2028\\u001b[2J\\\\\"");
  }

  @Test
  void aLineIsShortHoweverLongTheText() {
    audit.changed(KILL, user("eve"), "x".repeat(1 << 20));

    assertThat(lines.get(0)).hasSizeLessThan(1200);
  }

  @Test
  void refusalsAndFailedChangesAreRecordedButNotAReadThatFindsNothing() {
    WeftException missing = new WeftException(ErrorCode.APPLICATION_NOT_FOUND, "Gone.");
    audit.failed(GET, user("eve"), "", missing);
    audit.failed(GET, user("eve"), "", denied);
    audit.failed(KILL, user("eve"), "", missing);

    assertThat(lines)
        .map(line -> line.substring(0, line.indexOf(" user")))
        .containsExactly(
            "result=ACCESS_DENIED operation=GetApplication",
            "result=APPLICATION_NOT_FOUND operation=KillApplication");
  }

  @Test
  void aFloodOfRefusalsIsCountedAndHidesNothingElse() {
    IntStream.range(0, 10_000).forEach(each -> audit.failed(KILL, user("eve"), "", denied));
    audit.failed(KILL, user("mallory"), "", denied);
    audit.changed(KILL, user("eve"), "");
    assertThat(lines).hasSize(AuditLog.LINES_PER_SOURCE + 2);

    lines.clear();
    assertThat(periodEnds).singleElement().satisfies(Runnable::run);
    audit.failed(KILL, user("eve"), "", denied);
    assertThat(lines)
        .hasSize(2)
        .first()
        .isEqualTo("result=NOT_SHOWN source=\"user eve\" refusals=9980");
  }

  @Test
  void aFloodFromManyAddressesIsBoundedToo() {
    IntStream.range(0, 10_000)
        .forEach(each -> audit.refusedUnknown("GetCluster", "grpc", "2001:db8::" + each, noToken));

    assertThat(lines).hasSize(AuditLog.MAX_SOURCES + AuditLog.LINES_PER_SOURCE);
  }

  private static Caller user(String name) {
    return Caller.of(
        TokenIdentifier.newBuilder().setRole(Role.USER).setSubject(name).build(),
        "grpc",
        "192.0.2.1");
  }
}
