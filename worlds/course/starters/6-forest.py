import robot

while True:
    front = robot.distances()[:5]
    robot.drive(10, 10)
    robot.wait(0.05)
