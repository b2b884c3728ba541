// The peer for latency: the least that any program between a socket and a serial port must do.
import { createServer } from 'node:net';
import { SerialPort } from 'serialport';

const port = new SerialPort({ path: process.argv[2], baudRate: 115200 });
const server = createServer({ noDelay: true }, (socket) => socket.pipe(port));
port.on('open', () => server.listen(0, '127.0.0.1', () => console.error(`port ${server.address().port}`)));
