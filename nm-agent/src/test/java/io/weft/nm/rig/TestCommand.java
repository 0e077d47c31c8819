package io.weft.nm.rig;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.weft.proto.AwaitOutputRequest;
import io.weft.proto.CommandOutput;
import io.weft.proto.ControlCommandRequest;
import io.weft.proto.ExecServiceGrpc.ExecServiceBlockingStub;
import io.weft.proto.InputPosition;
import io.weft.proto.StartCommandRequest;
import io.weft.proto.WriteInputRequest;
import java.util.List;
import java.util.Optional;

/** A command in a container, as its owner's client sees it. */
public final class TestCommand {
  private final ExecServiceBlockingStub node;
  private final long id;
  private final StringBuilder text = new StringBuilder();
  private CommandOutput last = CommandOutput.getDefaultInstance();
  private long offset;

  private TestCommand(TestContainer container, Optional<StartCommandRequest> request) {
    this.node = container.application().exec(Optional.of(container.id()));
    this.id = request.map(start -> node.startCommand(start).getCommand()).orElse(0L);
  }

  public static TestCommand ownOf(TestContainer container) {
    return new TestCommand(container, Optional.empty());
  }

  @CanIgnoreReturnValue
  public static TestCommand start(TestContainer container, StartCommandRequest.Builder request) {
    return new TestCommand(container, Optional.of(request.build()));
  }

  public static StartCommandRequest.Builder shell(String script) {
    return StartCommandRequest.newBuilder().addAllArguments(List.of("sh", "-c", script));
  }

  /** One call, which may have no effect. */
  @CanIgnoreReturnValue
  public InputPosition write(long at, ByteString data, boolean end) {
    return node.writeInput(
        WriteInputRequest.newBuilder()
            .setCommand(id)
            .setOffset(at)
            .setData(data)
            .setEnd(end)
            .build());
  }

  public void type(String keys, boolean end) {
    ByteString data = ByteString.copyFromUtf8(keys);
    Rig.await()
        .until(() -> write(offset, data, end), at -> at.getClosed() || at.getOffset() > offset);
    offset += data.size();
  }

  public void control(ControlCommandRequest.Builder request) {
    var unused = node.controlCommand(request.setCommand(id).build());
  }

  public CommandOutput outputAfter(long seen) {
    return node.awaitOutput(AwaitOutputRequest.newBuilder().setCommand(id).setSeen(seen).build());
  }

  /** Gives all of its output so far. */
  @CanIgnoreReturnValue
  public String awaitText(String part) {
    Rig.await().until(() -> text.indexOf(part) >= 0 || !readMore());
    if (text.indexOf(part) < 0) {
      throw new AssertionError("It never printed '" + part + "': " + text);
    }
    return text.toString();
  }

  @CanIgnoreReturnValue
  public CommandOutput awaitEnd() {
    Rig.await().until(() -> !readMore());
    return last;
  }

  private boolean readMore() {
    if (last.hasExitCode()) {
      return false;
    }
    last = outputAfter(last.getSequence());
    text.append(last.getStdout().toStringUtf8()).append(last.getStderr().toStringUtf8());
    return true;
  }
}
