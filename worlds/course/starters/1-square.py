import robot

robot.move(50)
robot.turn(90)
