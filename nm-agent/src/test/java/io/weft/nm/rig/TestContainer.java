package io.weft.nm.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.grpc.Context;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LogChunk;
import io.weft.proto.NodeOrder;
import io.weft.proto.ReadLogRequest;
import io.weft.proto.StopContainerRequest;
import java.util.Iterator;

/** A container that a test has started. */
public record TestContainer(ContainerId id, TestApplication application) {
  public ContainerExit exit() {
    return Rig.await(application.resourceManager().exit(id));
  }

  /** Waits for success, and gives stdout. */
  public String output() {
    ContainerExit exit = exit();
    assertThat(exit.getReason()).as(exit.getDiagnostics()).isEqualTo(ExitReason.EXITED);
    assertThat(exit.getExitCode()).as(exit.getDiagnostics()).isZero();
    return log("stdout");
  }

  public String log(String name) {
    return read(request(name));
  }

  public String read(ReadLogRequest.Builder request) {
    ByteString.Output all = ByteString.newOutput();
    application
        .logs()
        .readLog(request.build())
        .forEachRemaining(
            chunk -> all.write(chunk.getData().toByteArray(), 0, chunk.getData().size()));
    return all.toByteString().toStringUtf8();
  }

  public ReadLogRequest.Builder request(String name) {
    return ReadLogRequest.newBuilder().setContainer(id.toProto()).setName(name);
  }

  /** Waits for the first line on stdout. */
  public String firstLine() {
    try (Context.CancellableContext call = Context.current().withCancellation()) {
      StringBuilder text = new StringBuilder();
      call.run(
          () -> {
            Iterator<LogChunk> chunks =
                application.logs().readLog(request("stdout").setFollow(true).build());
            while (text.indexOf("\n") < 0 && chunks.hasNext()) {
              text.append(chunks.next().getData().toStringUtf8());
            }
          });
      return text.toString()
          .lines()
          .findFirst()
          .orElseThrow(() -> new AssertionError("No output: " + exit().getDiagnostics()));
    }
  }

  /** Orders a new size, and waits until the node has confirmed it or the container has ended. */
  public void resize(Resources size) {
    ScriptedResourceManager manager = application.resourceManager();
    Rig.await().until(() -> manager.grant(id) != null);
    GrantIdentifier was = manager.grant(id);
    GrantIdentifier next =
        was.toBuilder().setResources(size.toProto()).setVersion(was.getVersion() + 1).build();
    manager.order(NodeOrder.newBuilder().addResizes(next));
    Rig.await().until(() -> manager.grant(id).equals(next) || manager.exit(id).isDone());
  }

  public ContainerExit stop() {
    var unused =
        application
            .containers()
            .stopContainer(StopContainerRequest.newBuilder().setContainer(id.toProto()).build());
    return exit();
  }
}
