import robot

robot.drive(10, 10)
while True:
    print(robot.distances()[2])
    robot.wait(0.5)
