import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterTest, start } from '../support/processes.js';

/** Like many cameras, it tells its picture's size only with each key frame. */
const DESCRIPTION = ['v=0', 'o=- 0 0 IN IP4 127.0.0.1', 's=camera', 't=0 0', 'm=video 0 RTP/AVP 96']
  .concat('a=rtpmap:96 H264/90000', 'a=fmtp:96 packetization-mode=1', 'a=control:video', '')
  .join('\r\n');

/** Plays a film round and round as H.264 over RTSP, inside the TCP connection. Gives its address. */
export async function serveRtsp(video) {
  const players = new Set();
  const packets = createSocket('udp4').on('message', (packet) => {
    const head = Buffer.from([0x24, 0, packet.length >> 8, packet.length & 0xff]);
    for (const player of players) player.write(Buffer.concat([head, packet]));
  });
  await once(packets.bind(0, '127.0.0.1'), 'listening');
  packets.setRecvBufferSize(2 ** 20);
  const { port } = packets.address();
  const encoding =
    '-c:v libx264 -preset ultrafast -tune zerolatency -crf 28 -g 10 -pix_fmt yuv420p -rtpflags skip_rtcp';
  start('ffmpeg', [
    '-v',
    'error',
    '-re',
    '-stream_loop',
    '-1',
    '-i',
    video,
    ...encoding.split(' '),
    '-f',
    'rtp',
    `rtp://127.0.0.1:${port}?rtcpport=${port}`,
  ]);

  const server = createServer((socket) => {
    socket.on('error', () => undefined).on('close', () => players.delete(socket));
    socket.on('data', (request) => {
      const [, method, sequence] = /^([A-Z_]+) rtsp:.*?CSeq: (\d+)/s.exec(String(request)) ?? [];
      if (!method) return;
      const body = method === 'DESCRIBE' ? DESCRIPTION : '';
      const transport = method === 'SETUP' ? 'Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n' : '';
      socket.write(
        `RTSP/1.0 200 OK\r\nCSeq: ${sequence}\r\nSession: 1\r\n${transport}Content-Length: ${body.length}\r\n\r\n${body}`,
      );
      if (method === 'PLAY') players.add(socket);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => (packets.close(), server.close()));
  return `rtsp://127.0.0.1:${server.address().port}/live`;
}
