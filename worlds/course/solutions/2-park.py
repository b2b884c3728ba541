import robot

robot.drive(10, 10)
while max(robot.ground()) > 500:
    robot.wait(0.1)
robot.move(12)
